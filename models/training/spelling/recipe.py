"""Build the spelling model from start to finish. Each slow step is kept in the work folder."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from tachy_spelling.lexicon import Lexicon
from tachy_spelling.training.context import TEACHER, Phase
from tachy_spelling.training.streams import Text, joined
from tachy_spelling.training.units import Units, describe_units
from tachy_spelling.training.words import build_lexicon
from training.spelling.texts import Register, english_words, read_names

WORD_LIST_WEIGHTS = {"formal": 1, "everyday": 3, "spoken": 5, "chat": 40, "reports": 5}
TAUGHT = ("chat", "spoken", "reports")
# The small registers come late, so that they are not learned by heart.
PHASES = (
    Phase(0.8, {"formal": 0.87, "everyday": 0.06, "spoken": 0.012, "chat": 0.016, "reports": 0.002, TEACHER: 0.04}),
    Phase(1.0, {"formal": 0.52, "everyday": 0.04, "spoken": 0.04, "chat": 0.09, "reports": 0.012, TEACHER: 0.3}),
)


def lexicon_content(data: Path, registers: Mapping[str, Register], english: str) -> dict[str, Any]:
    counts = Counter[str]()
    for name, register in registers.items():
        for text in register.seen:
            counts.update({token: count * WORD_LIST_WEIGHTS[name] for token, count in text.counts().items()})
    chat_words = {token.lower() for text in registers["chat"].seen for token in text.counts()}
    return build_lexicon(counts, chat_words, registers["formal"].seen[0], read_names(data, english_words(english)))


def units_of(lexicon: Lexicon, registers: Mapping[str, Register]) -> Units:
    counts = np.bincount(joined(registers["formal"].seen, lexicon), minlength=len(lexicon.words))
    return describe_units(lexicon, counts.astype(float))


def taught_text(registers: Mapping[str, Register]) -> Text:
    return Text.of(dict.fromkeys(line for name in TAUGHT for text in registers[name].seen for line in text.lines()))
