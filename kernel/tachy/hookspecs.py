"""The hooks that a plugin can implement, in the order that they run.

An implementation names only the arguments that it needs. One that asks for `message` or `query`
is called for each. One that asks for `messages` or `queries` is called for a batch, and returns a
list with one answer for each. Returning None changes nothing. A hook may be `async def`,
except for `commands` and `file_formats`.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, get_args

import pluggy

from tachy.config import Config
from tachy.message import Message, Query
from tachy.nlu import Nlu
from tachy.results import Reply, Result
from tachy.session import Session
from tachy.values import Copy, Edit, Part, Span, Understanding

if TYPE_CHECKING:
    import click

API_VERSION = 1  # rises only when a change would break existing plugins
PROJECT = "tachy"  # pluggy's project name, and the entry-point group
Stage = Literal["protect", "normalize", "correct", "split", "rewrite", "understand"]
STAGES: tuple[Stage, ...] = get_args(Stage)
CLEANING: tuple[Stage, ...] = ("protect", "normalize", "correct")  # the stages that need no queries
# The hooks that see a message, in running order.
MESSAGE_HOOKS = (*CLEANING, "split", "rewrite", "prepare", "understand", "amend", "review", "reply")
# The hooks that are called without `setup`, and so without a pipeline.
STATIC_HOOKS = ("commands", "file_formats")

hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)


@hookspec
def setup(settings: Any, config: Config) -> None:
    """Load models and files, once for each pipeline. An exception stops start-up."""


@hookspec
def protect(message: Message, messages: list[Message], settings: Any) -> Iterable[Span] | None:
    """Name the ranges that must stay as typed."""


@hookspec
def normalize(message: Message, messages: list[Message], settings: Any) -> Iterable[Edit] | None:
    """Repair how the text is encoded."""


@hookspec
def correct(message: Message, messages: list[Message], settings: Any) -> Iterable[Edit] | None:
    """Repair the words."""


@hookspec
def split(message: Message, messages: list[Message], settings: Any) -> Iterable[Span | Part] | None:
    """Give the range of each request. What lies between them is dropped, unless it is protected."""


@hookspec
def rewrite(query: Query, queries: list[Query], settings: Any) -> Iterable[Edit | Copy] | None:
    """Make a query stand on its own."""


@hookspec
def prepare(query: Query, queries: list[Query], settings: Any) -> Iterable[Edit] | None:
    """Change the copy of a query that the NLU sees, protected spans included."""


@hookspec
def understand(query: Query, queries: list[Query], settings: Any) -> Understanding | None:
    """Find the intent and slots. The next plugin is asked only about queries that still have no intent."""


@hookspec
def amend(query: Query, queries: list[Query], settings: Any) -> Understanding | None:
    """Replace `query.understanding`, whose slots now refer to the real query."""


@hookspec
def review(message: Message, messages: list[Message], nlu: Nlu, settings: Any) -> Iterable[Query] | None:
    """Give the queries that the message should have: some of `message.queries`, and new ones made from them."""


@hookspec
def reply(
    replies: list[Reply], message: Message, result: Result, session: Session | None, settings: Any
) -> Iterable[Reply] | None:
    """Change what the bot answered, before the customer sees it."""


@hookspec
def teardown(settings: Any) -> None:
    """Release what `setup` took, when the pipeline is closed or the program ends."""


@hookspec
def file_formats() -> Iterable[Any] | None:
    """Add formats, each a `tachy_toolkit.files.FileFormat`, to the commands that read files."""


@hookspec
def commands() -> "Iterable[click.Command] | None":
    """Add commands to `tachy`. It is called without `setup`, whatever the configuration says.

    Groups with one name are merged, so a plugin can add to `tachy train`.
    """
