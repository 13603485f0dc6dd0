"""Find a Rasa project's stories, rules and domain."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from tachy_dialogue.training.stories import Story, from_markdown, from_yaml
from tachy_toolkit.files import FileError, read_text
from tachy_toolkit.files.folders import own_files
from tachy_toolkit.files.streams import skim_text

_NOT_FOR_TRAINING = ("test", "tests", "e2e_tests", "models", "results", "train_test_split")
_TOP_KEY = re.compile(r"(?:^|\r)[\"']?(?:stories|rules|responses|templates|forms|slots)[\"']?[ \t]*:", re.MULTILINE)
_MARKDOWN_ACTION = re.compile(r"(?:^|\r)[ \t]*-[ \t]*(?:utter_|action_|slot\{|form\{)", re.MULTILINE)


@dataclass
class Project:
    stories: list[Story] = field(default_factory=list)
    responses: dict[str, list[dict[str, Any]]] = field(default_factory=dict)  # each one's variants
    forms: set[str] = field(default_factory=set)
    fillers: dict[str, str] = field(default_factory=dict)  # for each slot, the entity and role that fill it
    files: list[Path] = field(default_factory=list)


def read_project(folder: Path) -> Project:
    """Anything that is no folder has no stories."""
    project = Project()
    for path in own_files(folder) if folder.is_dir() else []:
        if path.relative_to(folder).parts[0] in _NOT_FOR_TRAINING or path.name.startswith("test_"):
            continue
        suffix = path.suffix.lower()
        if suffix in (".yml", ".yaml") and _TOP_KEY.search(skim_text(path)):
            content = _load(path)
            project.stories += from_yaml(content, str(path))
            _add_domain(content, project)
            project.files.append(path)
        elif suffix == ".md" and "readme" not in path.name.lower() and _MARKDOWN_ACTION.search(skim_text(path)):
            project.stories += from_markdown(read_text(path))
            project.files.append(path)
    return project


def _load(path: Path) -> dict[str, Any]:
    """Nothing is constructed, so an intent named `yes` stays a word."""
    try:
        content = yaml.load(read_text(path), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise FileError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    return content if isinstance(content, dict) else {}


def _add_domain(content: dict[str, Any], project: Project) -> None:
    for name, variants in _table(content.get("responses") or content.get("templates")).items():
        listed = variants if isinstance(variants, list) else [variants]
        project.responses[name] = [variant if isinstance(variant, dict) else {"text": variant} for variant in listed]
    forms = content.get("forms")
    project.forms.update(name for name in (forms if isinstance(forms, dict | list) else []) if isinstance(name, str))
    for name, slot in _table(content.get("slots")).items():
        mappings = _table(slot).get("mappings")
        for mapping in map(_table, mappings if isinstance(mappings, list) else []):
            parts = [mapping.get("entity"), mapping.get("role")]
            if mapping.get("type") == "from_entity" and isinstance(parts[0], str):
                project.fillers.setdefault(name, ".".join(part for part in parts if isinstance(part, str)))


def _table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
