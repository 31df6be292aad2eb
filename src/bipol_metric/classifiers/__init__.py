"""Classifiers: a batch of texts in, named arrays out."""
