"""Rasa's stories and rules, in YAML or in Rasa 1's Markdown, as lists of steps."""

import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from tachy_toolkit.files import FileError

MOST_PATHS = 30  # through one story's alternatives and checkpoints
MOST_STEPS = 400  # of one path
LONGEST_CHAIN = 6  # stories that are joined by checkpoints
_NULLS = ("", "null", "Null", "NULL", "~", "None")
_FLAGS = ("true", "false")
_MARKDOWN_STEP = re.compile(r"\s*(?:(?P<mark>[*>-])\s*(?P<body>.*?)|##.*)\s*")
_NAME_AND_JSON = re.compile(r"(?:form:\s*)?/?(?P<name>[^{\s]*)\s*(?P<json>\{.*\})?")


class Step(NamedTuple):
    kind: Literal["intent", "action", "form", "slot", "unset", "checkpoint"]
    name: str  # empty when a form ends
    details: tuple[str, ...] = ()  # an intent's entities, or a slot's value


class Story(NamedTuple):
    steps: list[list[Step]]  # each with its alternatives
    is_rule: bool = False
    ends_by_listening: bool = True


def from_yaml(content: dict[str, Any], file: str) -> list[Story]:
    """`content` holds only strings, lists and dictionaries."""
    stories = []
    for key, title in (("stories", "story"), ("rules", "rule")):
        for item in _listed(content.get(key), f"{file}: `{key}`"):
            if not isinstance(item, dict):
                raise FileError(f"{file}: each item under `{key}` needs `{title}` and `steps`")
            place = f"{file}: {title} {str(item.get(title, ''))[:80]!r}"
            written = [*_listed(item.get("condition"), place), *_listed(item.get("steps"), place)]
            steps = [alternatives for step in written[:MOST_STEPS] for alternatives in _yaml_steps(step, place)]
            stories.append(Story(steps, key == "rules", item.get("wait_for_user_input") != "false"))
    return stories


def _listed(value: Any, place: str) -> list[Any]:
    if value is None or value in _NULLS:
        return []
    if not isinstance(value, list):
        raise FileError(f"{place} must hold a list")
    return value[: 100 * MOST_STEPS]


def _yaml_steps(step: Any, place: str) -> list[list[Step]]:
    if not isinstance(step, dict):
        raise FileError(f"{place} has a step that is not like `- intent: greet`")
    if "or" in step:
        options = [option for option in _listed(step["or"], place)[:MOST_PATHS] if isinstance(option, dict)]
        flat = [{key: value for key, value in option.items() if key != "or"} for option in options]
        alternatives = [steps[0][0] for option in flat if (steps := _yaml_steps(option, place))]
        return [alternatives] if alternatives else []
    if "intent" in step or "user" in step:
        entities = [_entity_name(entity) for entity in _listed(step.get("entities"), place)[:MOST_PATHS]]
        return [[Step("intent", _name(step.get("intent"), place).partition("/")[0], tuple(entities))]]
    if "slot_was_set" in step:
        written = step["slot_was_set"] if isinstance(step["slot_was_set"], list) else [step["slot_was_set"]]
        slots = [slot if isinstance(slot, dict) else {_name(slot, place): "set"} for slot in written[:MOST_PATHS]]
        return [[_slot_step(name, value)] for slot in slots for name, value in slot.items()]
    if "active_loop" in step:
        return [[Step("form", _name(step["active_loop"], place))]]
    if "checkpoint" in step:
        return [[Step("checkpoint", _name(step["checkpoint"], place))]]
    return [[Step("action", _name(step["action"], place))]] if "action" in step else []


def _name(value: Any, place: str) -> str:
    if value is not None and not isinstance(value, str):
        raise FileError(f"{place} has a list or a table where a name should be")
    return "" if value is None or value in _NULLS else value.strip()


def _entity_name(entity: Any) -> str:
    if isinstance(entity, dict):
        name = entity.get("entity") or next(iter(entity), "")
        return name if isinstance(name, str) else ""
    return entity if isinstance(entity, str) else ""


def _slot_step(name: str, value: Any) -> Step:
    if value is None or value in _NULLS:
        return Step("unset", name)
    text = str(value).lower() if isinstance(value, str | bool) else ""
    return Step("slot", name, (text,) if text in _FLAGS else ())


def from_markdown(text: str) -> list[Story]:
    stories: list[Story] = []
    for line in re.sub(r"<!--.*?(?:-->|\Z)", "", text, flags=re.DOTALL).splitlines():
        match = _MARKDOWN_STEP.fullmatch(line.strip())
        if match and not match["mark"]:
            stories.append(Story([]))
        elif match and stories and not match["body"].startswith("form:"):
            stories[-1].steps.extend(_markdown_steps(match["mark"], match["body"]))
    return [story for story in stories if story.steps]


def _markdown_steps(mark: str, body: str) -> list[list[Step]]:
    if mark == "*":
        options = [_name_and_fields(option.strip()) for option in body.split(" OR ")]
        return [[Step("intent", name, tuple(fields)) for name, fields in options]]
    name, fields = _name_and_fields(body)
    if mark == ">":
        return [[Step("checkpoint", name)]]
    if name == "slot":
        return [[_slot_step(slot, value)] for slot, value in fields.items()]
    if name in ("form", "active_loop"):
        return [[Step("form", str(fields.get("name") or ""))]]
    return [[Step("action", name)]]


def _name_and_fields(body: str) -> tuple[str, dict[str, Any]]:
    match = _NAME_AND_JSON.match(body)
    assert match
    try:
        return match["name"], json.loads(match["json"] or "{}")
    except (ValueError, RecursionError):
        return match["name"], {}


def paths_through(stories: list[Story], rng: random.Random) -> Iterator[tuple[Story, list[Step]]]:
    """Whole conversations. Each story's alternatives are taken in turn, and its checkpoints are joined at random."""
    ending_at = defaultdict[str, list[Story]](list)
    for story in stories:
        for step in _checkpoints(story.steps[:0:-1]):
            ending_at[step.name].append(story)
    for story in stories:
        ways_in = sum(len(ending_at[step.name]) for step in _checkpoints(story.steps))
        count = max([ways_in, *map(len, story.steps)], default=0)
        for number in range(min(count, MOST_PATHS)):
            yield story, _path(story, number, ending_at, rng, LONGEST_CHAIN)[-MOST_STEPS:]


def _checkpoints(steps: list[list[Step]]) -> Iterator[Step]:
    """Those with which these steps open."""
    for alternatives in steps:
        if alternatives[0].kind != "checkpoint":
            return
        yield alternatives[0]


def _path(story: Story, number: int, ending_at: dict[str, list[Story]], rng: random.Random, depth: int) -> list[Step]:
    own = [alternatives[number % len(alternatives)] for alternatives in story.steps]
    own = [step for step in own if step.kind != "checkpoint"]
    earlier = [other for step in _checkpoints(story.steps) for other in ending_at[step.name]]
    if not earlier or not depth:
        return own
    return _path(earlier[number % len(earlier)], rng.randrange(MOST_PATHS), ending_at, rng, depth - 1) + own
