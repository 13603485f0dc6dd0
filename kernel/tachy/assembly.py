"""Pick the hooks that a pipeline will run, set their plugins up, and arrange them into chains."""

from collections.abc import Sequence

from tachy.chain import Chain
from tachy.hookspecs import MESSAGE_HOOKS, Stage
from tachy.lifetime import Lifetime
from tachy.plugin import Plugin, starting
from tachy.prepared import Route
from tachy.steps import HookStep, Step


class Assembly:
    """The arguments are those of Pipeline."""

    def __init__(
        self, enabled: Sequence[Plugin], until: Stage, nlu: bool, instead_of: str | None, time_limit: float | None
    ) -> None:
        names = [plugin.name for plugin in enabled]
        earlier_names = names[: names.index(instead_of)] if instead_of in names else []
        hooks_of = {plugin: wanted_hooks(plugin, until, nlu) for plugin in enabled if plugin.name != instead_of}
        self.plugins = [plugin for plugin, hooks in hooks_of.items() if hooks or _only_holds_something(plugin)]
        self.lifetime = Lifetime(self.plugins)
        self.steps: list[Step] = []
        for plugin in self.plugins:
            with starting(plugin.name):
                self.steps += [HookStep(plugin, hook, self.lifetime, time_limit) for hook in hooks_of[plugin]]

        def route(chain: Chain, *, is_turn: bool) -> Route:
            nlus = chain.steps["understand"] if instead_of else []
            before = [step for step in nlus if step.name in earlier_names]
            after = [step for step in nlus if step.name not in earlier_names]
            return Route(chain, before, after, self.chain, is_turn)

        self.chain = Chain(self.steps)
        self.usual = route(self.chain, is_turn=True)
        self.untouched = route(Chain([step for step in self.steps if step.required]), is_turn=False)
        self.too_long = route(Chain([]), is_turn=False)


def wanted_hooks(plugin: Plugin, until: Stage, nlu: bool) -> list[str]:
    if until == "understand":
        return [hook for hook in plugin.message_hooks if nlu or hook != "understand"]
    wanted = list(MESSAGE_HOOKS[: MESSAGE_HOOKS.index(until) + 1])
    if until == "rewrite":
        wanted.append("prepare")  # a review may send text to a service, and relies on the masks
        if not plugin.needs_intents:
            wanted.append("review")
    return [hook for hook in plugin.message_hooks if hook in wanted]


def _only_holds_something(plugin: Plugin) -> bool:
    """Such as a connection, for as long as the pipeline lives."""
    return "teardown" in plugin.hooks and not plugin.message_hooks
