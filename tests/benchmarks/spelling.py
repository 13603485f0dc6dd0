"""spelling.py DATA: tachy, symspellpy and Hunspell on the same rows; registers; vocabularies; calibration.

Hunspell and its vi_VN dictionary must be installed.
"""

import re
import subprocess
import sys
from functools import cache
from pathlib import Path
from types import SimpleNamespace

from common import calibration_error, scorer, symspell, table

from tachy import Config, Pipeline

score = scorer()
pipeline = Pipeline(until="correct")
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


def social_error_reduction():
    social = Pipeline(Config(["spelling"], {"spelling": {"register": "social"}}))
    scorer = score.Scorer(social)
    rows = scorer.rows("vilexnorm")
    before = scorer.error_rate((row["text"], row["gold"]) for row in rows)
    after = scorer.error_rate((social.clean(row["text"]), row["gold"]) for row in rows)
    return 100 * (1 - after / before)


table(["figure", "tachy"], [['vilexnorm.error_reduction, with register = "social"', social_error_reduction()]])


def with_vocabularies():
    """A frozen classifier behind spelling alone, as in `traffic.py bots`, without and with the bot's examples."""
    for folder in sorted(Path(sys.argv[1], "eval/bots").iterdir()):
        nlu = score.frozen_nlu(score.read(folder / "train.jsonl"))
        rows = score.read(folder / "test.jsonl")
        texts = [row["text"] for row in rows]

        def right(texts, nlu=nlu, rows=rows):
            return [got == [row["intent"]] for got, row in zip(nlu([[text] for text in texts]), rows, strict=True)]

        alone = right(texts)
        figures = []
        for settings in ({}, {"vocabulary": folder / "train.jsonl"}):
            clean = Pipeline(Config(["spelling"], {"spelling": settings})).clean
            behind = right(map(clean, texts))
            figures.append(score.share(after or not before for before, after in zip(alone, behind, strict=True)))
            figures.append(100 * sum(right(clean(score.unaccent(text)) for text in texts)) / sum(alone))
        yield folder.name, *figures


table(
    ["bot", "unharmed", "unaccented", "unharmed, with vocabulary", "unaccented, with vocabulary"], with_vocabularies()
)


def judged_corrections(result, gold):
    """The confidence of each correction of one word, and whether it is right."""
    wanted = score.edits(score.tokens(result.text), score.tokens(gold))
    for fix in result.corrections:
        if " " not in fix.original:
            at = len(score.tokens(result.text[: fix.start]))
            yield fix.confidence, wanted.get(at) == score.tokens(fix.replacement)


def stability():
    rows = score.Scorer(pipeline).rows
    sets = {}
    for name in ("vsec", "viwiki", "vilexnorm", "chat"):
        sets[name] = [(row["text"], row["gold"]) for row in rows(name)]
    for name in ("tatoeba", "massive"):
        sets[f"{name}, stripped"] = [(score.unaccent(row["text"]), row["text"]) for row in rows(name)]
    sets["all"] = [pair for pairs in sets.values() for pair in pairs]
    for name, pairs in sets.items():
        results = list(pipeline.pipe(text for text, _ in pairs))
        again = pipeline.pipe(result.corrected for result in results)
        judged = []
        for result, (_, gold) in zip(results, pairs, strict=True):
            judged += judged_corrections(result, gold)
        yield name, score.share(bool(result.corrections) for result in again), calibration_error(judged)


table(["rows", "% changed by cleaning again", "calibration error"], stability())
