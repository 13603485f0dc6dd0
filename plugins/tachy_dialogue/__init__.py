"""Carry a conversation, in three plugins: its state, the order of its turns, and one coherent reply."""

from tachy_dialogue.replies.plugin import RepliesPlugin
from tachy_dialogue.state.plugin import StatePlugin, bot_asked, slots_in
from tachy_dialogue.turns.plugin import TurnsPlugin

__all__ = ["RepliesPlugin", "StatePlugin", "TurnsPlugin", "bot_asked", "slots_in"]
