"""Gene sets, and which of them move with a difference between samples."""
