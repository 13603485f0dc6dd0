"""Repair a message, cut it into self-contained requests, and have each one understood.

The names exported here, in `tachy.options` and in `tachy.testing` are the whole public API.
"""

from tachy.aligned import AlignedText
from tachy.config import Config
from tachy.errors import ConfigError, MessageTooLongError, PluginLoadError, RequiredPluginError, TachyError
from tachy.hookspecs import API_VERSION, STAGES, Stage, hookimpl
from tachy.message import Message, Query
from tachy.pipeline import MAX_CLEAN_LENGTH, MAX_PARSE_LENGTH, Pipeline
from tachy.prepared import Prepared
from tachy.results import Correction, Entity, Failure, ParsedQuery, Recovered, Result, Timing
from tachy.values import Copy, Edit, Intent, Part, Slot, Span, Understanding
from tachy.wrapping import wrap

__all__ = [
    "API_VERSION",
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
    "Part",
    "Pipeline",
    "PluginLoadError",
    "Prepared",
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
    "wrap",
]
