"""One module per family of operations. Each has `cases()`, and generate.py finds it by name."""
