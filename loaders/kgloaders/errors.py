class LoadError(Exception):
    """A source cannot be fetched or read. The message names the file and the cause."""
