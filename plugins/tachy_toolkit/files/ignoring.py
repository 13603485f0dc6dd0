"""Follow the .gitignore files that bear on a folder."""

import re
from contextlib import suppress
from pathlib import Path

from pathspec import GitIgnoreSpec


class GitIgnores:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._real_folder = folder.resolve()
        self._rules: dict[Path, GitIgnoreSpec | None] = {}
        lineage = [self._real_folder, *self._real_folder.parents]
        self._top = next((above for above in lineage if (above / ".git").exists()), self._real_folder)
        # Whoever names an ignored folder means it, so then only the rules within it count.
        below_top = lineage[: lineage.index(self._top)]
        if any(self._ignores(above, is_folder=True) for above in below_top):
            self._top = self._real_folder

    def ignores(self, path: Path) -> bool:
        """For a path below the folder."""
        return self._ignores(self._real_folder / path.relative_to(self._folder), is_folder=path.is_dir())

    def _ignores(self, path: Path, *, is_folder: bool) -> bool:
        """The nearest file with a rule about the path decides."""
        for folder in path.parents:
            rules = self._rules_in(folder)
            if rules:
                name = path.relative_to(folder).as_posix()
                verdict = rules.check_file(f"{name}/" if is_folder else name).include
                if verdict is not None:
                    return verdict
            if folder == self._top:
                break
        return False

    def _rules_in(self, folder: Path) -> GitIgnoreSpec | None:
        if folder not in self._rules:
            self._rules[folder] = None
            with suppress(OSError):
                lines = (folder / ".gitignore").read_text("utf-8-sig", "surrogateescape").splitlines()
                self._rules[folder] = GitIgnoreSpec.from_lines(filter(_is_pattern, lines))
        return self._rules[folder]


def _is_pattern(line: str) -> bool:
    """Git passes over a line that it cannot read."""
    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True
