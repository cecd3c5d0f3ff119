"""The project's source files that a module imports, at any depth, lazily or not."""

import ast
from pathlib import Path

ROOT = Path(__file__).parents[1]


def closure(file, seen=None):
    seen = set() if seen is None else seen
    seen.add(file)
    for node in ast.walk(ast.parse((ROOT / file).read_text())):
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names = [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        elif isinstance(node, ast.Call) and ast.unparse(node.func) == "plugins.load":
            package = node.args[0].value  # any of its modules may be the one
            names = [f"{package}.{x.stem}" for x in (ROOT / package.replace(".", "/")).glob("[!_]*.py")]
        for name in names:
            imported = name.replace(".", "/") + ".py"
            if (ROOT / imported).is_file() and imported not in seen:
                closure(imported, seen)
    return seen
