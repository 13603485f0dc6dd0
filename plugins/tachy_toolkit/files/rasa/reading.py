"""Read Rasa's NLU data in whichever form a text has."""

from tachy_toolkit.files.rasa.items import Item
from tachy_toolkit.files.rasa.json_items import read_json
from tachy_toolkit.files.rasa.markdown_items import read_markdown
from tachy_toolkit.files.rasa.yaml_items import read_yaml
from tachy_toolkit.files.recognising import has_nlu_key, is_rasa_json, is_rasa_markdown


def read_items(text: str, file: str) -> list[Item]:
    if is_rasa_json(text):
        return read_json(text, file)
    if is_rasa_markdown(text) and not has_nlu_key(text):  # to YAML, a Markdown heading is a comment
        return read_markdown(text)
    return read_yaml(text, file)
