"""Data sets, backbones and rival methods: each is one module, found by its name."""

import importlib
import pkgutil
from types import ModuleType

from fdrd.core.errors import UserError


def names(package: str) -> list[str]:
    return [module.name for module in pkgutil.iter_modules(importlib.import_module(package).__path__)]


def load(package: str, name: str, param: str) -> ModuleType:
    """Only that module is imported, so that editing another reruns nothing."""
    if name.replace("-", "_") not in names(package):
        raise UserError(f"{param} names {name!r}. Choose from: {', '.join(names(package))}.")
    return importlib.import_module(f"{package}.{name.replace('-', '_')}")
