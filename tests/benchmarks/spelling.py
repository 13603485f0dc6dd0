"""spelling.py DATA: tachy, symspellpy and Hunspell on the same rows; a second pass; calibration.

Hunspell and its vi_VN dictionary must be installed.
"""

import re
import subprocess
import sys
from functools import cache
from pathlib import Path
from types import SimpleNamespace

from common import calibration_error, scorer, symspell, table

from tachy import Pipeline

score, pipeline = scorer(), Pipeline(until="correct")
FIGURES = ["vsec.correction_f1", "vsec.precision", "viwiki.correction_f1", "vilexnorm.error_reduction"]
FIGURES += ["tatoeba.diacritics", "chat.fixed", "chat.keep", "massive.untouched"]
hunspell = subprocess.Popen(
    ["hunspell", "-a", "-i", "utf-8", "-d", "vi_VN"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
)
hunspell.stdout.readline()


def first_suggestion(word):
    print(f"^{word}", file=hunspell.stdin, flush=True)
    answers = list(iter(hunspell.stdout.readline, "\n"))
    return answers[0].partition(": ")[2].split(",")[0].strip() if answers and answers[0][0] == "&" else word


def word_by_word(correct):
    """A peer sees only plain words, and keeps their capitals. Names and acronyms in mid-sentence are spared it."""
    correct = cache(correct)

    def fix(match):
        word = match[0]
        if not word.islower() and match.start():
            return word
        if word.islower():
            return correct(word)
        return word if correct(word).lower() == word.lower() else correct(word).capitalize()

    return SimpleNamespace(clean=lambda text: re.sub(r"\b[^\W\d_]+\b", fix, text))


systems = {
    "tachy": pipeline,
    "symspellpy": word_by_word(symspell(Path(sys.argv[1]))),
    "Hunspell": word_by_word(first_suggestion),
}
results = [score.Scorer(system).spelling() for system in systems.values()]
table(["figure", *systems], ([name, *(float(one[name]) for one in results)] for name in FIGURES))


def stability():
    rows = score.Scorer(pipeline).rows
    sets = {
        name: [(row["text"], row["gold"]) for row in rows(name)] for name in ("vsec", "viwiki", "vilexnorm", "chat")
    }
    sets |= {
        f"{name}, stripped": [(score.unaccent(row["text"]), row["text"]) for row in rows(name)]
        for name in ("tatoeba", "massive")
    }
    sets["all"] = [pair for pairs in sets.values() for pair in pairs]
    for name, pairs in sets.items():
        first, judged = list(pipeline.pipe(text for text, _ in pairs)), []
        changed = score.share(bool(again.corrections) for again in pipeline.pipe(result.corrected for result in first))
        for result, (text, gold) in zip(first, pairs, strict=True):
            wanted = score.edits(score.tokens(text), score.tokens(gold))
            for fix in result.corrections:
                at = len(score.tokens(text[: fix.start]))
                judged += [(fix.confidence, wanted.get(at) == score.tokens(fix.replacement))] * (
                    len(fix.original.split()) == 1
                )
        yield name, changed, calibration_error(judged)


table(["rows", "% changed by a second pass", "calibration error"], stability())
