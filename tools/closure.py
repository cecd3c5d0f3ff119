"""The project's source files that a module imports, at any depth, lazily or not."""

import ast
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[1]


def closure(file: str, chosen: Collection[str] = ()) -> set[str]:
    """Any module of a package of plugins may be the one that is loaded.

    Where params choose it, in the folders `chosen`, only what the plugins import is counted.
    """
    found, imported = [file], {file}
    for importer in found:  # grows as it is read
        imports, plugins = _imports(importer)
        imported |= imports | {x for x in plugins if Path(x).parent.as_posix() not in chosen}
        found += sorted((imports | plugins) - set(found))
    return imported


@cache
def _imports(file: str) -> tuple[set[str], set[str]]:
    nodes = list(ast.walk(ast.parse((ROOT / file).read_text("utf-8"))))
    files = (name.replace(".", "/") + ".py" for node in nodes for name in _names(node))
    calls = (
        node for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func) == "plugins.load"
    )
    folders = (ROOT / ast.literal_eval(call.args[0]).replace(".", "/") for call in calls)
    plugins = {x.relative_to(ROOT).as_posix() for folder in folders for x in folder.glob("[!_]*.py")}
    return {file for file in files if (ROOT / file).is_file()}, plugins


def _names(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from (f"{node.module}", *(f"{node.module}.{alias.name}" for alias in node.names))
