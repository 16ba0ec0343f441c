"""What Sayso costs on the emulated boards: `python -m benchmarks.device`."""
