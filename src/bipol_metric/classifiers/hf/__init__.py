"""Transformers checkpoints as classifiers."""
