"""One plugin: its hooks, validated by pluggy, and what it declares about itself."""

import dataclasses
import difflib
import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pluggy

from tachy import hookspecs
from tachy.config import Config
from tachy.errors import PluginLoadError, TachyError, describe
from tachy.hookspecs import API_VERSION, MESSAGE_HOOKS, PROJECT, STATIC_HOOKS

DEFAULT_PRIORITY = 100
# Plugins for this API version may have helpers of their own with these names, so an unmarked one is no mistake.
_FREE_NAMES = {"review", "reply", "teardown", "file_formats"}


@contextmanager
def starting(name: str) -> Iterator[None]:
    """Report whatever goes wrong as this plugin's failure to load."""
    try:
        yield
    except ImportError as error:
        remedy = "install what it imports, or leave it out of `plugins` in the configuration"
        raise PluginLoadError(f"plugin {name!r} failed to load: {describe(error)}; {remedy}") from error
    except Exception as error:
        raise PluginLoadError(f"plugin {name!r} failed to load: {describe(error)}") from error


class Plugin:
    """Made from a module, an object, or a class, which is instantiated for each pipeline."""

    def __init__(self, name: str, target: object, *, is_built_in: bool = False) -> None:
        instance = target() if isinstance(target, type) else target
        _check_version(getattr(instance, "api_version", API_VERSION))
        self._instance = instance
        self.name = name
        self.is_built_in = is_built_in
        self.hooks = _hooks(name, instance)
        self.message_hooks = [hook for hook in MESSAGE_HOOKS if hook in self.hooks]
        self.priority = int(getattr(instance, "priority", DEFAULT_PRIORITY))  # lower runs first
        self.required = bool(getattr(instance, "required", False))  # it fails closed
        self.opt_in = bool(getattr(instance, "opt_in", False))  # it runs only if the configuration names it
        self.needs_intents = bool(getattr(instance, "needs_intents", True))  # for its `review`
        self.before = _names(instance, "before")
        self.after = _names(instance, "after")
        self.replaces = _names(instance, "replaces")
        self.schema: type | None = getattr(instance, "Settings", None)
        if self.schema is not None and not dataclasses.is_dataclass(self.schema):
            raise TachyError("its `Settings` is not a dataclass; mark it with @dataclass")
        self.settings: Any = None
        self.config: Config | None = None

    # The next four are read after `setup`, which may set them from the settings.

    @property
    def waits(self) -> bool | None:
        """Whether its hooks wait for something outside, such as a network. None if it does not say."""
        if any(map(self.is_async, self.message_hooks)):
            return True
        declared = getattr(self._instance, "waits", None)
        return None if declared is None else bool(declared)

    @property
    def time_limit(self) -> float | None:
        seconds = getattr(self._instance, "time_limit", None)
        if seconds is not None and not (isinstance(seconds, int | float) and seconds > 0):
            raise TachyError("its `time_limit` must be a number of seconds above 0")
        return seconds

    @property
    def has_side_effects(self) -> bool:
        """Whether its `understand` costs or changes anything. One that waits is assumed to."""
        return bool(getattr(self._instance, "has_side_effects", self.waits))

    @property
    def is_stand_in(self) -> bool:
        """Whether its `understand` is a general model, which does not know this bot's intents."""
        return bool(getattr(self._instance, "is_stand_in", False))

    def is_async(self, hook: str) -> bool:
        return inspect.iscoroutinefunction(self.hooks[hook].function)

    def call(self, hook: str) -> Any:
        """Call a hook that is not about a message, and so takes at most the settings and the configuration."""
        implementation = self.hooks[hook]
        given = {"settings": self.settings, "config": self.config}
        return implementation.function(*[given[name] for name in implementation.argnames])


def _check_version(version: object) -> None:
    if version != API_VERSION:
        older = "tachy" if isinstance(version, int) and version > API_VERSION else "the plugin"
        raise TachyError(f"it is for plugin API {version!r}, and this tachy has {API_VERSION}; upgrade {older}")


def _names(instance: object, attribute: str) -> tuple[str, ...]:
    value = getattr(instance, attribute, ())
    names = [value] if isinstance(value, str) else value
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        raise TachyError(f"its `{attribute}` must be a plugin's name, or a list of names")
    return tuple(names)


def _hooks(name: str, instance: object) -> dict[str, pluggy.HookImpl]:
    manager = pluggy.PluginManager(PROJECT)
    manager.register(instance, name)
    hooks = {caller.name: caller.get_hookimpls()[0] for caller in manager.get_hookcallers(instance) or ()}
    specs = {hook: spec for hook, spec in vars(hookspecs).items() if manager.parse_hookspec_opts(hookspecs, hook)}
    for hook, implementation in hooks.items():
        if hook not in specs:
            likely = difflib.get_close_matches(hook, specs, 1) or specs
            raise TachyError(f"there is no hook `{hook}`; rename it to {' or '.join(likely)}")
        _check(hook, implementation, list(inspect.signature(specs[hook]).parameters))
    for hook in specs.keys() - hooks.keys() - _FREE_NAMES:
        function = getattr(instance, hook, None)
        is_imported = inspect.ismodule(instance) and getattr(function, "__module__", None) != instance.__name__
        if inspect.isroutine(function) and not is_imported:
            raise TachyError(f"`{hook}` is not marked as a hook; put @tachy.hookimpl above it, or rename it")
    if not hooks:
        raise TachyError("it has no hooks; mark them with @tachy.hookimpl")
    manager.add_hookspecs(hookspecs)
    return hooks


def _check(hook: str, implementation: pluggy.HookImpl, valid: list[str]) -> None:
    if inspect.isasyncgenfunction(implementation.function):
        raise TachyError(f"`{hook}` is an async generator; make it return a list")
    if hook in STATIC_HOOKS and inspect.iscoroutinefunction(implementation.function):
        raise TachyError(f"`{hook}` is async; make it a plain function")
    if implementation.wrapper or implementation.hookwrapper:
        raise TachyError(f"`{hook}` is a pluggy wrapper, which tachy does not run; use `before` or `after`")
    for argument in inspect.signature(implementation.function).parameters:
        if argument not in valid:
            raise TachyError(f"`{hook}` has no argument `{argument}`; choose from: {', '.join(valid) or 'none'}")
        if argument not in implementation.argnames:
            raise TachyError(f"`{hook}` gives `{argument}` a default value or makes it keyword-only; remove that")
    if len({"message", "messages", "query", "queries"}.intersection(implementation.argnames)) > 1:
        raise TachyError(f"`{hook}` takes either one item or a batch, not both; remove one of its arguments")
