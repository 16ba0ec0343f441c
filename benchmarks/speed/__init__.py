"""Time and memory of each command and Python call: `python -m benchmarks.speed`. Linux only."""
