"""Texts and their parts: batches, words, sentences and languages."""
