"""One reader a format. Each opens a source as a `Table`."""
