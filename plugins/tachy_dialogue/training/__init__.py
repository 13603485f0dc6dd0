"""The step of `tachy fit` that learns a bot's slots, and what it does next."""
