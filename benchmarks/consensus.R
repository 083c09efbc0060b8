# ConsensusClusterPlus with k by the fewest ambiguous pairs (PAC).
# Usage: Rscript consensus.R RESAMPLES hc|km FILE...
# A file holds n, genes and the rows, as doubles.
arguments <- commandArgs(TRUE)
pdf(NULL)
for (file in arguments[-(1:2)]) {
  numbers <- readBin(file, "double", file.size(file) / 8)
  genes_by_samples <- matrix(numbers[-(1:2)], numbers[2], numbers[1])
  seconds <- system.time(runs <- suppressMessages(ConsensusClusterPlus::ConsensusClusterPlus(
    genes_by_samples, maxK = 10, reps = as.integer(arguments[1]), seed = 1,
    clusterAlg = arguments[2], distance = if (arguments[2] == "km") "euclidean" else "pearson"
  ))[-1])[["user.self"]]
  ambiguous <- sapply(runs, function(run) mean(abs(run$consensusMatrix - 0.5) < 0.4))
  best <- which.min(ambiguous)
  cat(seconds, ambiguous[best], runs[[best]]$consensusClass, file = paste0(file, ".out"))
}
