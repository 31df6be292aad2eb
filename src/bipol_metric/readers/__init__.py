"""From files and datasets to batches of rows."""
