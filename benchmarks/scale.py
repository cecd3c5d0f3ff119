"""`make bench-scale`: time and memory at CaVI's size, at ten times that, and at CASIA-WebFace's.

Name `stages` or `pretrain` as an argument to run only that.
"""

import io
import struct
import sys
import tempfile
from pathlib import Path
from typing import Any

from PIL import Image

from benchmarks.measure import stage, watch
from fdrd.core.files import read_json, write_json
from fdrd.core.machine import describe_cpu
from fdrd.datasets.demo import draw
from fdrd.project.template import create_project

FILE = Path("metrics/scale.json")
STAGES = ("download", "align", "split", "untuned", "baselines", "stage1", "embed", "evaluate")
PEOPLE = (200, 2000)
PICTURES = {"caricature": 24, "photo": 33}  # of each person
CASIA_PEOPLE, CASIA_PICTURES = 10_575, 494_000


def drawn(person: int, modality: str) -> bytes:
    file = io.BytesIO()
    Image.fromarray(draw(person, modality, 0)).save(file, "JPEG", quality=90)
    return file.getvalue()


def write_people(root: Path, people: int) -> None:
    """Drawing is slow, so a person's files differ only in a trailer that decoders ignore."""
    for modality, count in PICTURES.items():
        for person in range(people):
            (folder := root / modality / str(person)).mkdir(parents=True)
            picture = drawn(person, modality)
            for number in range(count):
                (folder / f"{number}.jpg").write_bytes(picture + bytes([number]))


def write_records(folder: Path) -> None:
    folder.mkdir()
    pictures = [drawn(person, "photo") for person in range(CASIA_PEOPLE)]
    with (folder / "train.rec").open("wb") as records, (folder / "train.idx").open("w") as index:
        for key in range(CASIA_PICTURES):
            payload = struct.pack("<IfQQ", 0, key % CASIA_PEOPLE, 0, 0) + pictures[key % CASIA_PEOPLE]
            print(key, records.tell(), sep="\t", file=index)
            records.write(struct.pack("<II", 0xCED7230A, len(payload)) + payload + bytes(-len(payload) % 4))


def measured(project: Path, name: str, pictures: int, people: int) -> dict[str, Any]:
    usage = stage(project, name)
    row = {"stage": name, "pictures": pictures, "people": people, "seconds": round(usage.seconds, 1)}
    row |= {"peak_memory_mb": usage.peak_mb, "hardware": describe_cpu()}
    print(row)
    return row


def main() -> None:
    chosen, rows = sys.argv[1:] or ["stages", "pretrain"], []
    with tempfile.TemporaryDirectory() as scratch:
        create_project(project := Path(scratch, "project"))

        def change(**settings: object) -> None:
            watch(
                project, "fdrd", "preset", *(f"-S{key.replace('_', '.')}={x}" for key, x in settings.items())
            )

        change(pretrain_epochs=1, split_rounds=1, stage1_epochs=1, stage2_epochs=0, train_batch=64)
        change(experts_joined=[])
        for name in ("check", "detector"):
            stage(project, name)
        if "stages" in chosen:
            stage(project, "pretrain")
            for people in PEOPLE:
                write_people(source := Path(scratch, str(people)), people)
                change(data_name="folder", data_source=source)
                for name in STAGES:
                    if name == "embed":
                        stage(project, "stage2")
                    rows.append(measured(project, name, people * sum(PICTURES.values()), people))
        if "pretrain" in chosen:
            write_records(source := Path(scratch, "casia"))
            change(pretrain_mode="train", pretrain_source=source, pretrain_batch=256, pretrain_shards=1)
            rows.append(measured(project, "pretrain", CASIA_PICTURES, CASIA_PEOPLE))
    earlier = read_json(FILE) if FILE.exists() else []
    kept = [row for row in earlier if row["stage"] not in {new["stage"] for new in rows}]
    write_json(FILE, sorted(kept + rows, key=lambda row: (*STAGES, "pretrain").index(row["stage"])))


if __name__ == "__main__":
    main()
