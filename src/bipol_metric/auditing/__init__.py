"""Audit a language model: matched prompts, its answers, and the gaps between groups."""
