"""Choose the plugins that run, and put them in running order."""

import heapq
from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter

from tachy.config import Config
from tachy.discovery import Source, discover, load, name_of
from tachy.errors import ConfigError, PluginLoadError
from tachy.plugin import Plugin


def load_enabled(config: Config, objects: Iterable[object] = ()) -> list[Plugin]:
    """The enabled plugins in running order, with their settings checked but not yet set up."""
    objects = list(objects)
    sources = discover(config, objects)
    config.check_names(list(sources))
    if config.plugins is None:
        plugins = _in_order(_chosen(config, sources))
    else:
        for name in map(name_of, objects):
            if name not in config.plugins:
                raise ConfigError(f"plugin {name!r} was given, but the configuration's `plugins` does not list it")
        plugins = [load(name, sources[name]) for name in config.plugins]
    for plugin in plugins:
        plugin.settings = config.settings_for(plugin.name, plugin.schema)
    return plugins


def _chosen(config: Config, sources: dict[str, list[Source]]) -> list[Plugin]:
    """Every plugin, but for installed opt-in ones that have no table, and those that another replaces."""
    plugins = [load(name, found) for name, found in sources.items()]
    plugins = [p for p in plugins if not p.opt_in or p.name in config.settings or not sources[p.name][0].is_installed]
    replaced = {name for plugin in plugins for name in plugin.replaces if name != plugin.name}
    return [plugin for plugin in plugins if plugin.name not in replaced]


def _in_order(plugins: list[Plugin]) -> list[Plugin]:
    """`before` and `after` bind; then come priority and name. A replacement answers to the replaced name too."""
    by_name = {plugin.name: plugin for plugin in plugins}
    known = {name: plugin.name for plugin in plugins for name in (*plugin.replaces, plugin.name)}
    graph = TopologicalSorter[str]()
    for plugin in plugins:
        graph.add(plugin.name, *(known[name] for name in plugin.after if known.get(name, plugin.name) != plugin.name))
        for name in plugin.before:
            if known.get(name, plugin.name) != plugin.name:
                graph.add(known[name], plugin.name)
    try:
        graph.prepare()
    except CycleError as error:
        cycle = " before ".join(map(repr, error.args[1]))
        remedy = "change a `before` or `after`, or give the order as `plugins` in the configuration"
        raise PluginLoadError(f"plugins order themselves in a cycle: {cycle}; {remedy}") from error
    ready: list[tuple[int, str]] = []
    ordered = []
    while graph.is_active():
        for name in graph.get_ready():
            heapq.heappush(ready, (by_name[name].priority, name))
        ordered.append(by_name[heapq.heappop(ready)[1]])
        graph.done(ordered[-1].name)
    return ordered
