"""Repair a message, cut it into self-contained requests, and have each one understood.

The names exported here are the whole public API, for programs and plugins alike.
"""

from tachy.aligned import AlignedText
from tachy.config import Config
from tachy.errors import ConfigError, MessageTooLongError, PluginLoadError, RequiredPluginError, TachyError
from tachy.hookspecs import STAGES, Stage, hookimpl
from tachy.message import Message, Query
from tachy.pipeline import MAX_CLEAN_LENGTH, MAX_PARSE_LENGTH, Pipeline
from tachy.results import Correction, Entity, Failure, ParsedQuery, Recovered, Result, Timing
from tachy.values import Copy, Edit, Intent, Slot, Span, Understanding

__all__ = [
    "MAX_CLEAN_LENGTH",
    "MAX_PARSE_LENGTH",
    "STAGES",
    "AlignedText",
    "Config",
    "ConfigError",
    "Copy",
    "Correction",
    "Edit",
    "Entity",
    "Failure",
    "Intent",
    "Message",
    "MessageTooLongError",
    "ParsedQuery",
    "Pipeline",
    "PluginLoadError",
    "Query",
    "Recovered",
    "RequiredPluginError",
    "Result",
    "Slot",
    "Span",
    "Stage",
    "TachyError",
    "Timing",
    "Understanding",
    "hookimpl",
]
