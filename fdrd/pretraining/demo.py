"""The demo's stand-ins for CASIA-WebFace and LFW: drawn photos of people who are not in its data set."""

from pathlib import Path

from fdrd.datasets.demo import draw_people

TRAINING = range(60_000, 60_300)
PAIRED = range(70_000, 70_100)


def draw_corpus(folder: Path) -> Path:
    draw_people(folder, "photo", TRAINING, 8)
    return folder


def draw_pairs(folder: Path) -> Path:
    draw_people(folder, "photo", PAIRED, 2)
    names = [person.name for person in sorted(folder.iterdir()) if person.is_dir()]
    for name in names:
        for number in (0, 1):
            (folder / name / f"{number:03d}.jpg").replace(folder / name / f"{name}_{number:04d}.jpg")
    lines = ["10\t10"]
    for start in range(0, len(names), 10):
        fold = names[start : start + 10]
        lines += [f"{name}\t0\t1" for name in fold]
        lines += [f"{name}\t0\t{fold[place - 1]}\t1" for place, name in enumerate(fold)]
    (folder / "pairs.txt").write_text("\n".join(lines))
    return folder
