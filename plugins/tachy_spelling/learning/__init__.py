"""Learn a bot's vocabulary from its examples, or read one from a user's file."""

from tachy_spelling.learning.counting import learn_vocabulary
from tachy_spelling.learning.files import read_vocabulary

__all__ = ["learn_vocabulary", "read_vocabulary"]
