"""Recipe for the sentence encoder that users' NLU models are built on."""
