"""Paper A's comparison over several studies, on local cores or on a Dask cluster."""
