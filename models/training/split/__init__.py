"""Recipe for the split-and-rewrite model."""
