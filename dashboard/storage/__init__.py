"""What is kept on disk: the user's studies, uploads on their way in, and the cache."""
