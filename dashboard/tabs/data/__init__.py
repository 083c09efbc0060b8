"""The Data tab: files, the sample sheet, preparation, sample quality and batches."""
