"""Reading a torch file without running any code in it.

torch's own safe reader refuses the format of before torch 1.6, in which face networks' makers published.
"""

import pickle
from pathlib import Path
from types import ModuleType
from typing import IO, Any

import torch

_ALLOWED = {
    ("collections", "OrderedDict"),
    ("torch._utils", "_rebuild_parameter"),
    ("torch._utils", "_rebuild_tensor"),
    ("torch._utils", "_rebuild_tensor_v2"),
}


class _TensorsOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        """torch answers for its storage classes before this is asked."""
        if (module, name) not in _ALLOWED:
            raise pickle.UnpicklingError(f"{module}.{name} is not a tensor")
        return super().find_class(module, name)


class _Pickle(ModuleType):
    Unpickler = _TensorsOnly

    def load(self, file: IO[bytes], **options: Any) -> Any:
        return _TensorsOnly(file, **options).load()


def read_torch_file(path: Path) -> Any:
    with path.open("rb") as file:
        # Anything that torch could take for an archive must go to its own reader, as it may hold TorchScript.
        is_old = file.peek(1).startswith(pickle.PROTO)
        return torch.load(file, "cpu", _Pickle("tensors_only") if is_old else None, weights_only=not is_old)
