"""Knowledge of Vietnamese that more than one feature needs."""

from importlib.resources import files


def _entries(name: str) -> frozenset[str]:
    lines = files(__package__).joinpath("data", name).read_text(encoding="utf-8").splitlines()
    return frozenset(line for line in lines if not line.startswith("#"))


NEGATIONS = _entries("negations.txt")
