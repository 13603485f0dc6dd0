"""`tachy train nlu`, which needs no torch."""
