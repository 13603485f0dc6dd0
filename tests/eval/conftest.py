import json

import pytest

from tachy import Config

# An NLU that answers with the first keyword in a text, and tachy's side as plugins that do one known thing each.
TOYS = {
    "keywords": """
from tachy import Intent, Understanding, hookimpl

INTENTS = {"đèn": "light", "quạt": "fan", "giờ": "faq/hours", "giá": "faq", "ktv": "technician", "cả hai": "fan+light"}

@hookimpl
def understand(query):
    found = sorted((query.text.index(word), name) for word, name in INTENTS.items() if word in query.text)
    return Understanding(Intent(found[0][1], 1.0) if found else None)
""",
    "fixer": """
from tachy import hookimpl

FIXES = {"ktv": "kỹ thuật viên", "ko": "không", "den": "đèn", "quat": "quát", "bật1": "bật"}

@hookimpl
def correct(message):
    return message.replace(rf"\\b({'|'.join(FIXES)})\\b", lambda match: FIXES[match[0]], "toy", 1.0)
""",
    "cutter": """
import re
from tachy import Part, hookimpl

@hookimpl
def split(message):
    return [Part(*piece.span()) for piece in re.finditer(r"[^; ][^;]*", message.text)]
""",
}


@pytest.fixture
def toy_file(write):
    for name, source in TOYS.items():
        write(f"toys/{name}.py", source)
    return write("toy.toml", f'plugins = {json.dumps(list(TOYS))}\nplugin_paths = ["toys"]\n')


@pytest.fixture
def toy_config(toy_file):
    return Config.read(toy_file)
