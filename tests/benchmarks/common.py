"""What the benchmarks share. Each is a script, and prints Markdown tables."""

import importlib
import random
import sys
from pathlib import Path

from symspellpy import SymSpell, Verbosity

ROOT = Path(__file__).parents[2]
sys.path += [str(ROOT / "models"), str(ROOT / "tests/proxy")]

from training import sources  # noqa: E402

TACHY = [sys.executable, "-m", "tachy"]


def messages():
    """The written messages in a fixed random order. All differ, so that none flatters a cache."""
    rows = [row for row in sources.written_rows() if "context" not in row]
    return random.Random(0).sample(rows, len(rows))


def scorer(name="score"):
    """`score.py` or `traffic.py`, from beside the data folder that the command line names."""
    if len(sys.argv) < 2:
        sys.exit(f"usage: {sys.argv[0]} DATA")
    sys.dont_write_bytecode = True
    sys.path.append(str(Path(sys.argv[1]).absolute().parent / "bench"))
    return importlib.import_module(name)


def table(header, rows):
    print(f"\n| {' | '.join(header)} |\n|{' --- |' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)


def _cell(value):
    return f"{value:,.{0 if value >= 1000 else 2}f}" if isinstance(value, float) else str(value)


def calibration_error(pairs):
    """Expected calibration error over ten equal bins of (confidence, is right)."""
    gaps = [0.0] * 10
    for confidence, right in pairs:
        gaps[min(int(confidence * 10), 9)] += confidence - right
    return f"{sum(map(abs, gaps)) / len(pairs):.3f}"


def symspell(data):
    """symspellpy alone, with the corpus's syllable counts."""
    counts = {row[0]: int(row[1]) for row in sources.lexicon(data, "syllable_freq") if int(row[1]) >= 20}
    index = SymSpell(max_dictionary_edit_distance=2)
    for word, count in counts.items():
        index.create_dictionary_entry(word, count)
    return lambda word: index.lookup(word.lower(), Verbosity.TOP, include_unknown=True)[0].term
