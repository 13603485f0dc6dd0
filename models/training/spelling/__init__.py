"""Recipe for the spelling model."""
