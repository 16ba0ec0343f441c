"""Exams, peers and measurements. Run `python -m benchmarks --help` in the checkout."""
