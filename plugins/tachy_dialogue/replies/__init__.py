"""Make one reply of the bot's answers to several requests."""
