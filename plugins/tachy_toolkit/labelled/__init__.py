"""Read labelled messages, in the forms that people keep them in."""
