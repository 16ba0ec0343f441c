"""Few-take speech commands in heavy noise."""
