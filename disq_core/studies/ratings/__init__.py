"""Agreement in a file of ratings that were made elsewhere."""
