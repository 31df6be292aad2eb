"""Errors, files, threads and the Hub: what any layer may need of the machine."""
