"""What is known of the samples: labels, the meaning of sheet columns, and folds."""
