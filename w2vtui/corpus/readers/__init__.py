"""One module for each kind of file. Its `read(source)` takes bytes and yields texts, and knows nothing of tokens."""
