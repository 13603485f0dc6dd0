"""Rasa's NLU training data, as YAML, Markdown or JSON."""

from tachy_toolkit.files.rasa.items import Example, Item
from tachy_toolkit.files.rasa.markup import ANNOTATION, parse_markup, without_markup
from tachy_toolkit.files.rasa.reading import read_items

__all__ = ["ANNOTATION", "Example", "Item", "parse_markup", "read_items", "without_markup"]
