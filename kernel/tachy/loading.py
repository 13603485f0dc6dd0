"""Choose the plugins that run, and put them in running order."""

import heapq
from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter

from tachy.config import Config
from tachy.discovery import Candidate, discover, load, name_of
from tachy.errors import ConfigError, PluginLoadError
from tachy.plugin import Plugin


def load_enabled(config: Config, objects: Iterable[object] = ()) -> list[Plugin]:
    """The enabled plugins in running order, with their settings checked but not yet set up."""
    objects = list(objects)
    candidates = discover(config, objects)
    config.check_names(list(candidates))
    if config.plugins is None:
        plugins = _in_order(_chosen(config, candidates))
    else:
        for name in map(name_of, objects):
            if name not in config.plugins:
                raise ConfigError(f"plugin {name!r} was given, but the configuration's `plugins` does not list it")
        plugins = [load(name, candidates[name]) for name in config.plugins]
    for plugin in plugins:
        plugin.settings = config.settings_for(plugin.name, plugin.schema)
        plugin.config = config
    return plugins


def _chosen(config: Config, candidates: dict[str, list[Candidate]]) -> list[Plugin]:
    """Every plugin, but for installed opt-in ones that have no table, and those that another replaces."""
    plugins = []
    for name, found in candidates.items():
        plugin = load(name, found)
        is_asked_for = name in config.settings or not found[0].is_installed
        if is_asked_for or not plugin.opt_in:
            plugins.append(plugin)
    replaced = {name for plugin in plugins for name in plugin.replaces if name != plugin.name}
    return [plugin for plugin in plugins if plugin.name not in replaced]


def _in_order(plugins: list[Plugin]) -> list[Plugin]:
    """`before` and `after` bind; then come priority and name. A replacement answers to the replaced name too."""
    by_name = {plugin.name: plugin for plugin in plugins}
    known = {name: plugin.name for plugin in plugins for name in (*plugin.replaces, plugin.name)}

    def others(plugin: Plugin, names: Iterable[str]) -> list[str]:
        return [known[name] for name in names if name in known and known[name] != plugin.name]

    graph = TopologicalSorter[str]()
    for plugin in plugins:
        graph.add(plugin.name, *others(plugin, plugin.after))
        for later in others(plugin, plugin.before):
            graph.add(later, plugin.name)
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
        _, name = heapq.heappop(ready)
        ordered.append(by_name[name])
        graph.done(name)
    return ordered
