"""Fit Transformers checkpoints to labelled texts."""
