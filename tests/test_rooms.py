"""Imports point one way, and only some rooms need TensorFlow."""

import ast
import subprocess
import sys
from pathlib import Path

from logo_embed import api, catalogue
from logo_embed.catalogue import MODELS

PACKAGE = Path(catalogue.__file__).parent
# Each may import only from those after it.
ROOMS = """
    __main__ cli api web report experiment training exporting runs analysis recall likeness
    objectives networks grades metrics importers simulated study pictures
    graphs litert cache workers arrays process provenance files console lazy catalogue errors
""".split()  # noqa: SIM905
WITH_TENSORFLOW = (*("experiment.runner", "training", "exporting", "objectives", "networks"),)
MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts): ast.parse(path.read_text("utf-8"))
    for path in PACKAGE.rglob("*.py")
    if path != PACKAGE / "__init__.py"
}


def list_imports(tree):
    """Those inside functions too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def run_python(script):
    return subprocess.check_output([sys.executable, "-c", script], text=True, cwd=PACKAGE.parent)


def test_imports_point_down():
    upward = [
        (module, name)
        for module, tree in MODULES.items()
        for name in list_imports(tree)
        if name.startswith("logo_embed.")
        and ROOMS.index(name.split(".")[1]) < ROOMS.index(module.split(".")[0])
    ]

    assert not upward
    assert {module.split(".")[0] for module in MODULES} == set(ROOMS)


def test_the_other_rooms_load_without_tensorflow():
    plain = [f"logo_embed.{name}" for name in MODULES if not name.startswith(WITH_TENSORFLOW)]

    loaded = run_python(f"import sys, {', '.join(plain)}; print(*sys.modules)").split()

    assert not {"tensorflow", "keras"} & set(loaded)


def test_their_tests_load_without_it_too():
    rooms = "analysis importers metrics pictures report simulated study web"
    words = ["--collect-only", "-q", *(f"tests/{room}" for room in rooms.split())]

    script = f"import sys, pytest; assert not pytest.main({words}); print(*sys.modules)"

    assert "tensorflow" not in run_python(script).split()


def test_the_catalogue_needs_only_the_standard_library():
    tops = {name.split(".")[0] for name in list_imports(MODULES["catalogue"])}

    assert tops <= {"logo_embed", *sys.stdlib_module_names}


def test_the_api_holds_only_commands():
    functions = {
        node.name
        for module, tree in MODULES.items()
        for node in tree.body
        if module.startswith("api.") and isinstance(node, ast.FunctionDef)
    }

    assert functions == {name for name in api.__all__ if name.islower()}


def test_only_the_catalogue_tests_a_models_name():
    compared = [
        (module, node.lineno)
        for module, tree in MODULES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Compare)
        and any(isinstance(n, ast.Constant) and n.value in MODELS for n in ast.walk(node))
    ]

    assert not compared
