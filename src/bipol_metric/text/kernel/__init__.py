"""The loops that run for every character and word, in C compiled to WebAssembly."""
