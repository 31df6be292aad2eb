"""Doors for other libraries: evaluate and the Transformers `Trainer`."""
