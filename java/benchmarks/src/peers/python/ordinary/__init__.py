"""The twins of the programs in dev.tenure.benchmarks.programs, for NumPy and PyTorch alike."""
