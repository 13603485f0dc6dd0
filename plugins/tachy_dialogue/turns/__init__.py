"""Look ahead at what the bot will do, and plan a message's turns by that. The proxy carries the plan out."""
