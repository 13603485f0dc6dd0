"""Count what cleaning did, and report it."""

import csv
import io
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import IO

from tachy_toolkit.files import FORMULA_STARTS
from tachy_toolkit.terminal import counted

Printer = Callable[[str], None]


@dataclass
class Tally:
    """A deferred tally keeps its messages, for another process to print."""

    is_deferred: bool = False
    files: int = 0
    failed_files: int = 0
    records: int = 0
    changed_records: int = 0
    bad_records: int = 0
    corrections: Counter[tuple[str, str, str]] = field(default_factory=Counter)  # by original, replacement and kind
    messages: list[tuple[Printer, str]] = field(default_factory=list)

    def say(self, printer: Printer, text: str) -> None:
        if self.is_deferred:
            self.messages.append((printer, text))
        else:
            printer(text)

    def add(self, other: "Tally") -> None:
        self.files += other.files
        self.failed_files += other.failed_files
        self.records += other.records
        self.changed_records += other.changed_records
        self.bad_records += other.bad_records
        self.corrections.update(other.corrections)
        for printer, text in other.messages:
            self.say(printer, text)

    def summary(self, *, is_dry: bool) -> str:
        parts = [counted(self.records, "record")]
        if self.files > 1:
            parts[0] += f" in {self.files:,} files"
        parts.append(f"{self.changed_records:,} {'would change' if is_dry else 'changed'}")
        if self.bad_records:
            parts.append(f"{self.bad_records:,} bad")
        if self.failed_files:
            parts.append(f"{counted(self.failed_files, 'file')} failed")
        return ", ".join(parts)

    def write_report(self, sink: IO[bytes]) -> None:
        """Commonest first, with the byte order mark that Excel needs, and with no cell that it would run."""
        text = io.StringIO()
        table = csv.writer(text)
        table.writerow(["original", "replacement", "kind", "count"])
        for correction in sorted(self.corrections, key=lambda correction: (-self.corrections[correction], correction)):
            cells = [f"'{cell}" if cell.startswith(FORMULA_STARTS) else cell for cell in correction]
            table.writerow([*cells, self.corrections[correction]])
        sink.write(text.getvalue().encode("utf-8-sig", "backslashreplace"))
