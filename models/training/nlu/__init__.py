"""Recipe for the intent and slot model."""
