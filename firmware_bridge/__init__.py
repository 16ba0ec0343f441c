"""Getting a model onto a device."""
