# The usual voom pipeline, for benchmarks/differences.py. Prints its least processor time.
suppressMessages({library(limma); library(edgeR)})
folder <- commandArgs(TRUE)[1]
sheet <- read.csv(file.path(folder, "sheet.csv"))
counts <- as.matrix(read.csv(file.path(folder, "counts.csv"), row.names = 1))
run <- function() {
  design <- model.matrix(~batch + age + sex + class, sheet)
  kept <- filterByExpr(counts, group = sheet$class)
  fit <- eBayes(lmFit(voom(calcNormFactors(DGEList(counts[kept, ])), design), design))
  topTable(fit, ncol(design), Inf, sort.by = "none")
}
seconds <- replicate(3, sum(system.time(genes <<- run())[1:2]))
write.csv(genes, file.path(folder, "voom.csv"))
cat(min(seconds))
