"""Doors for other libraries: evaluate, the Transformers `Trainer`, harnesses and pipelines."""
