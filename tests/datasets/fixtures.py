"""Data sets with the real names, and a few pixels in place of each face."""

from pathlib import Path

from fdrd.core.params import read_params
from fdrd.datasets.request import DataParams
from fdrd.datasets.sources import load_data
from fdrd.protocols.audit import audit, audit_people
from fdrd.protocols.official import official_rounds
from tools.closure import ROOT


def write_pictures(root, names, first=0):
    for number, name in enumerate(names, first):
        (file := Path(root, name)).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(b"P6 1 1 255 " + number.to_bytes(3))
    return root


def write_lines(file, lines):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes("".join("\t".join(map(str, line)) + "\t\r\n" for line in lines).encode())


def load(name, source, tmp_path, **more):
    given = read_params(ROOT / "params.yaml")["data"] | {"name": name, "source": source or "presets/auto"}
    return load_data(DataParams.parse({"data": given | more}), tmp_path / "scratch")


def audited(data, protocol, only=()):
    folds, absent = official_rounds(data.manifest, data.listing.official[protocol], list(only))
    for fold in folds:
        audit(fold, data.manifest)
        audit_people(fold)
    return folds, absent


def counts(data):
    return len(data.manifest.people), *(int((data.manifest.modality == m).sum()) for m in (0, 1))
