"""Which package may import which, and that nothing imports itself in a circle."""

import ast
import re
import sys
import tomllib
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import tachy

ROOT = Path(__file__).parents[1]
# Any package may import those that come before it here, and a feature may import all three.
FOUNDATION = ["tachy", "tachy_toolkit", "tachy_models"]
RECIPES = "training"  # not installed; they may use every feature
# Every other import between two packages, and why it is there.
EDGES = {
    ("tachy_proxy", "tachy_dialogue"): "it carries out what the `turns` plugin plans, and speaks in its voice",
    ("tachy_dialogue", "tachy_nlu"): "it reads which slots each intent takes from a trained NLU's examples",
    ("tachy_chat", "tachy_dialogue"): "it shows the state, and passes on what the bot asked",
    ("tachy_chat", "tachy_proxy"): "before a bot, a message takes the same way as on the webhook",
    ("tachy_chat", "tachy_upstream"): "the proxy is built from the upstream's settings",
    ("tachy_fit", "tachy_spelling"): "it learns the vocabulary that `--vocabulary` would",
    ("tachy_fit", "tachy_split"): "it learns from the tagger's chances, and advises the splitter",
    ("tachy_fit", "tachy_nlu"): "its model of the bot's intents is the one that `train nlu` makes",
    ("tachy_fit", "tachy_dialogue"): "it learns a bot's slots and stories in the same run",
    ("tachy_fit", "tachy_eval"): "it reports gains and losses as `tachy eval` does",
    ("tachy_proxy", "tachy_upstream"): "the proxy asks the bot through the same client as the `upstream` plugin",
    ("tachy_llm", "tachy_split"): "an LLM's split is held to the splitter's own guarantees",
    ("tachy_llm", "tachy_dialogue"): "it words the dialogue acts, and shares its reader of a trained NLU's examples",
    ("tachy_eval", "tachy_spelling"): "it mistypes test messages with the error model that the corrector has",
}
PUBLIC = {
    "tachy": set(tachy.__all__),
    "tachy.options": {"config_options", "current_config", "setting_option"},
    "tachy.testing": {"ODD_TEXTS", "build_pipeline", "check_plugin"},
}
# The libraries whose name on PyPI is not the name that is imported.
DISTRIBUTIONS = {
    "jwt": "pyjwt",
    "markdown_it": "markdown-it-py",
    "pycrfsuite": "python-crfsuite",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}


def modules_in(*folders):
    found = {}
    for folder in folders:
        for path in sorted((ROOT / folder).rglob("*.py")):
            parts = path.relative_to(ROOT / folder).with_suffix("").parts
            found[".".join(parts).removesuffix(".__init__")] = path
    return found


MODULES = modules_in("kernel", "plugins", "models")


def imports(node, *, with_typing=True):
    """Each module and name that is imported, in functions too."""
    if isinstance(node, ast.Import):
        yield from ((alias.name, None) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        assert node.level == 0, "imports are absolute"
        yield from ((node.module, alias.name) for alias in node.names)
    is_for_typing = isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"
    if with_typing or not is_for_typing:
        for child in ast.iter_child_nodes(node):
            yield from imports(child, with_typing=with_typing)


def imports_of(path, **options):
    return set(imports(ast.parse(path.read_text("utf-8")), **options))


def package_of(module):
    return module.split(".")[0]


def module_graph(**options):
    """For each of our modules, those of ours that it imports."""
    graph = {}
    for module, path in MODULES.items():
        graph[module] = set()
        for source, name in imports_of(path, **options):
            target = f"{source}.{name}" if f"{source}.{name}" in MODULES else source
            if target in MODULES and target != module:
                graph[module].add(target)
    return graph


def package_edges():
    edges = {(package_of(module), package_of(other)) for module, used in module_graph().items() for other in used}
    return {(importer, imported) for importer, imported in edges if importer != imported}


def circle_in(graph):
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1]
    return None


def needs_no_reason(importer, imported):
    if importer in FOUNDATION:
        return imported in FOUNDATION[: FOUNDATION.index(importer)]
    return importer == RECIPES or imported in FOUNDATION


def test_every_edge_between_features_is_listed_with_its_reason():
    assert {edge for edge in package_edges() if not needs_no_reason(*edge)} == set(EDGES)


def test_no_packages_import_each_other_in_a_circle():
    graph = {}
    for importer, imported in package_edges():
        graph.setdefault(importer, set()).add(imported)
    assert circle_in(graph) is None


def test_no_modules_import_each_other_in_a_circle():
    assert circle_in({"a": {"b"}, "b": {"a"}})
    assert circle_in(module_graph(with_typing=False)) is None


def test_the_kernel_imports_no_model_library_and_no_http():
    used = {package_of(source) for path in modules_in("kernel").values() for source, _ in imports_of(path)}
    assert "pluggy" in used
    assert not used & {"numpy", "onnxruntime", "aiohttp", "http"}


@pytest.mark.parametrize("folder", ["plugins", "models", "examples"])
def test_only_the_kernels_public_names_are_used_outside_it(folder):
    used = {pair for path in modules_in(folder).values() for pair in imports_of(path) if package_of(pair[0]) == "tachy"}
    assert used
    assert [(source, name) for source, name in used if name not in PUBLIC.get(source, ())] == []


def test_every_imported_library_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [requirement for extra in project["optional-dependencies"].values() for requirement in extra]
    declared = {re.match(r"[\w-]+", requirement)[0] for requirement in [*project["dependencies"], *extras]}
    imported = {package_of(source) for path in MODULES.values() for source, _ in imports_of(path)}
    libraries = imported - sys.stdlib_module_names - set(map(package_of, MODULES))
    assert {DISTRIBUTIONS.get(name, name.replace("_", "-")) for name in libraries} - declared == set()
