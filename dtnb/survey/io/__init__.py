"""One reader a format. Each returns a Survey, with what it inferred noted for the codebook."""
