"""Find plugins, have pluggy validate their hooks, and put them in running order."""

import inspect
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import EntryPoint, entry_points
from typing import Any

import pluggy

from tachy import hookspecs
from tachy.config import Config
from tachy.errors import ConfigError, PluginLoadError, describe
from tachy.hookspecs import HOOKS, PROJECT, STAGES, Stage

DEFAULT_PRIORITY = 100


@dataclass
class Plugin:
    """A loaded plugin. Lower priorities run first; a required plugin fails closed; an opt-in one must be named."""

    name: str
    hooks: dict[str, pluggy.HookImpl]
    priority: int
    required: bool
    opt_in: bool
    schema: type | None
    settings: Any = None

    @property
    def stages(self) -> list[Stage]:
        return [stage for stage in STAGES if any(hook in self.hooks for hook in HOOKS[stage])]

    def call(self, hook: str, **arguments: Any) -> Any:
        """Call one of its hooks with the arguments that it asks for."""
        implementation = self.hooks[hook]
        arguments["settings"] = self.settings
        return implementation.function(*[arguments[name] for name in implementation.argnames])

    def set_up(self) -> None:
        if "setup" in self.hooks:
            with starting(self.name):
                self.call("setup")


@contextmanager
def starting(name: str) -> Iterator[None]:
    """Report whatever goes wrong as this plugin's failure to load."""
    try:
        yield
    except Exception as error:
        raise PluginLoadError(f"plugin {name!r} failed to load: {describe(error)}") from error


def installed() -> dict[str, list[EntryPoint]]:
    """The entry points under each name, none of them imported yet."""
    found: dict[str, list[EntryPoint]] = {}
    for entry in entry_points(group=PROJECT):
        found.setdefault(entry.name, []).append(entry)
    return dict(sorted(found.items()))


def load_installed(name: str, entries: Sequence[EntryPoint]) -> Plugin:
    with starting(name):
        if len(entries) > 1:
            raise ValueError(f"its name is taken by both {' and '.join(sorted(entry.value for entry in entries))}")
        return _register(name, entries[0].load())


def load_enabled(config: Config, extra: Iterable[object] = ()) -> list[Plugin]:
    """The enabled plugins in running order, with their settings checked but not yet set up.

    An `extra` object takes the place of an installed plugin with its name.
    """
    entries, given = installed(), dict[str, object]()
    for target in extra:
        name = getattr(target, "name", None) or getattr(target, "__name__", type(target).__name__)
        if name in given:
            raise ConfigError(f"two of the given plugins are named {name!r}")
        if config.plugins is not None and name not in config.plugins:
            raise ConfigError(f"plugin {name!r} was given, but the configuration's `plugins` does not list it")
        given[name] = target
    available = sorted({*entries, *given})
    config.check_names(available)
    plugins = []
    for name in available if config.plugins is None else config.plugins:
        if name in given:
            with starting(name):
                plugin = _register(name, given[name])
        else:
            plugin = load_installed(name, entries[name])
        if plugin.opt_in and config.plugins is None and name not in config.settings and name not in given:
            continue
        plugin.settings = config.settings_for(name, plugin.schema)
        plugins.append(plugin)
    if config.plugins is None:
        plugins.sort(key=lambda plugin: (plugin.priority, plugin.name))
    return plugins


def _register(name: str, target: object) -> Plugin:
    """Validate a module, an object, or a class, which is instantiated for each pipeline."""
    instance = target() if isinstance(target, type) else target
    manager = pluggy.PluginManager(PROJECT)
    manager.add_hookspecs(hookspecs)
    manager.register(instance, name)
    manager.check_pending()
    hooks = {caller.name: caller.get_hookimpls()[0] for caller in manager.get_hookcallers(instance) or ()}
    if not hooks:
        raise ValueError("it has no hooks; mark them with @tachy.hookimpl")
    for hook, implementation in hooks.items():
        if inspect.iscoroutinefunction(implementation.function) or inspect.isasyncgenfunction(implementation.function):
            raise TypeError(f"`{hook}` is async; hooks are plain functions")
        if implementation.wrapper or implementation.hookwrapper:
            raise TypeError(f"`{hook}` is a pluggy wrapper, which tachy does not run")
        if implementation.kwargnames:
            raise TypeError(f"`{hook}` gives `{implementation.kwargnames[0]}` a default value; remove it")
        if len(set(implementation.argnames) - {"settings"}) > 1:
            raise TypeError(f"`{hook}` takes either one item or a batch, not both")
    schema = getattr(instance, "Settings", None)
    if schema is not None and not hasattr(schema, "__dataclass_fields__"):
        raise TypeError("its `Settings` must be a dataclass")
    required, opt_in = (bool(getattr(instance, flag, False)) for flag in ("required", "opt_in"))
    return Plugin(name, hooks, int(getattr(instance, "priority", DEFAULT_PRIORITY)), required, opt_in, schema)
