"""The one road from input rows to a result, and where it runs."""
