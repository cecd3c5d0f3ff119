"""The project's source files that a module imports, at any depth, lazily or not."""

import ast
from collections.abc import Iterator
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[1]


def closure(file: str) -> set[str]:
    found = [file]
    for importer in found:  # grows as it is read
        found += sorted(_imports(importer) - set(found))
    return set(found)


@cache
def _imports(file: str) -> set[str]:
    files = (name.replace(".", "/") + ".py" for name in _names(ast.parse((ROOT / file).read_text("utf-8"))))
    return {file for file in files if (ROOT / file).is_file()}


def _names(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}", *(f"{node.module}.{alias.name}" for alias in node.names))
        elif isinstance(node, ast.Call) and ast.unparse(node.func) == "plugins.load":
            package = ast.literal_eval(node.args[0])  # any of its modules may be the one
            yield from (f"{package}.{x.stem}" for x in (ROOT / package.replace(".", "/")).glob("[!_]*.py"))
