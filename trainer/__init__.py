"""From takes to a model."""
