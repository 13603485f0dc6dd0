"""Markdown and HTML. Their text changes, while code, addresses, attributes and markup stay byte for byte."""
