"""The steps that build a spelling model. `models/training/spelling` has the recipe that uses them."""
