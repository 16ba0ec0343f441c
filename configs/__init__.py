"""Training presets and an example grammar."""
