"""A package's public names, each imported when it is first used, so that commands start sooner."""

import ast
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path


def import_on_use(package: str) -> tuple[Callable[[str], object], Callable[[], list[str]]]:
    """`__getattr__` and `__dir__` for a package that lists its imports under TYPE_CHECKING."""
    module = sys.modules[package]
    tree = ast.parse(Path(str(module.__file__)).read_bytes())
    imports = (node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom))
    homes = {alias.name: str(node.module) for node in imports for alias in node.names}

    def find(name: str) -> object:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(homes[name]), name)

    return find, lambda: sorted(module.__all__)
