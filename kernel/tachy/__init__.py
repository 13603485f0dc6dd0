"""Repair a message, cut it into self-contained requests, and have each one understood.

The names exported here, in `tachy.options` and in `tachy.testing` are the whole public API. See docs/api.md.
"""

from tachy.aligned import AlignedText
from tachy.changes import Change
from tachy.config import Config
from tachy.discovery import contributions
from tachy.errors import (
    ConfigError,
    MessageTooLongError,
    PluginLoadError,
    RequiredPluginError,
    TachyError,
    UsageError,
    WrongTypeError,
)
from tachy.hookspecs import API_VERSION, STAGES, Stage, hookimpl
from tachy.limits import MAX_CLEAN_LENGTH, MAX_CONTEXT_TURNS, MAX_PARSE_LENGTH
from tachy.message import Message, Query
from tachy.nlu import Nlu
from tachy.pipeline import Pipeline
from tachy.prepared import Prepared
from tachy.results import Correction, Entity, Failure, ParsedQuery, Recovered, RefusedEdit, Reply, Result, Timing
from tachy.session import Session
from tachy.values import Copy, Edit, Intent, Overwrite, Part, Slot, Span, Understanding
from tachy.wrapping import wrap

__all__ = [
    "API_VERSION",
    "MAX_CLEAN_LENGTH",
    "MAX_CONTEXT_TURNS",
    "MAX_PARSE_LENGTH",
    "STAGES",
    "AlignedText",
    "Change",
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
    "Nlu",
    "Overwrite",
    "ParsedQuery",
    "Part",
    "Pipeline",
    "PluginLoadError",
    "Prepared",
    "Query",
    "Recovered",
    "RefusedEdit",
    "Reply",
    "RequiredPluginError",
    "Result",
    "Session",
    "Slot",
    "Span",
    "Stage",
    "TachyError",
    "Timing",
    "Understanding",
    "UsageError",
    "WrongTypeError",
    "contributions",
    "hookimpl",
    "wrap",
]
