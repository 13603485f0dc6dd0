"""Where a bot's schema comes from: a fitted folder, or else the examples that its trained NLU keeps."""

from collections import Counter

from tachy import Config
from tachy_dialogue.fitted import SCHEMA, read_fitted
from tachy_dialogue.state.schema import Schema, learn_schema
from tachy_models import ModelFolder
from tachy_nlu import NluSettings
from tachy_nlu.model import open_model
from tachy_toolkit.labelled.examples import Example

NLU_EXAMPLES = "examples.json"
MOST_EXAMPLES = 3000  # more would slow down start-up


def schema_for(config: Config) -> Schema:
    fitted = read_fitted(config, SCHEMA, Schema)
    if fitted:
        return fitted
    examples = examples_of_nlu(config)
    return learn_schema(examples) if examples else Schema()


def examples_of_nlu(config: Config) -> list[Example]:
    """A trained folder keeps no slots with its examples, but the model knows those that it learned from."""
    path = config.settings_for("nlu", NluSettings).model
    if path is None:
        return []
    with ModelFolder("nlu", path).reading() as folder:
        rows = [(row[0], row[1]) for row in folder.json(NLU_EXAMPLES)["examples"]] if NLU_EXAMPLES in folder else []
    rows = _fair_sample(rows)
    answers = open_model(path).understand([text for text, _ in rows])
    return [Example(text, intent, list(answer.slots)) for (text, intent), answer in zip(rows, answers, strict=True)]


def _fair_sample(rows: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Each intent's first example, then each one's second, and so on."""
    seen = Counter[str]()
    ranked = []
    for text, intent in rows:
        seen[intent] += 1
        ranked.append((seen[intent], text, intent))
    return [(text, intent) for _, text, intent in sorted(ranked)[:MOST_EXAMPLES]]
