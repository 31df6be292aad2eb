"""The built-in kind of model, which runs without torch."""
