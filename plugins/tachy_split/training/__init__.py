"""Training the split model."""
