"""A collection of 100,000 faces and 5,000 people, served by a real server.

Its features are made up, at the real width. The files that are indexed meanwhile are real.
"""

import os
import shutil
import statistics
import subprocess
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import requests
from PIL import Image

from benchmarks.collection.filling import Filler
from benchmarks.measure import watch
from fdrd.alignment.images import read_picture
from fdrd.collection.collection import Collection
from fdrd.collection.reading import PREVIEW, THUMBNAIL
from fdrd.collection.searching import seek
from fdrd.evaluation.vectors import Floats, unit
from fdrd.inference.engine import jpeg

FACES, PEOPLE, STRANGERS, PORTRAITS, ON_A_PAGE, CONFIRMED = 100_000, 5_000, 1_000, 3, 4, 10_000
LATENT = 160  # directions that the features fill, so that strangers' cosines scatter as real ones do
UNCHANGED, INDEXED, ROUNDS = 10_000, 2_000, 30
SCREENS = "grid", "people", "people?few=true", "strangers", "files", "files?faceless=true", "export"
TARGET = 200  # milliseconds


def measure(scratch: Path, model: str, pictures: Path) -> dict[str, Any]:
    (scans := scratch / "scans").mkdir()
    files = sorted(pictures.rglob("*.jpg"))[:INDEXED]
    collection = Collection(gallery := scratch / "large.gallery", scans, model=model)
    _fill(collection, files)
    found: dict[str, Any] = {"faces": FACES, "people": PEOPLE, "gallery_mb": gallery.stat().st_size // 10**6}
    for step in ("suggestions.refresh_all", "strangers.regroup"):
        code = f"import fdrd; fdrd.Collection({str(gallery)!r}).{step}()"
        with _neighbours() as others:
            usage = watch(scratch, sys.executable, "-c", code)
        found[step.partition(".")[0]] = {"seconds": round(usage.seconds, 1), "mb": usage.peak_mb} | others
    found["groups"] = collection.strangers.groups(limit=0).total
    found["second_pass"] = _second_pass(scratch, gallery)
    for number, file in enumerate(files):
        shutil.copyfile(file, scans / f"{number}.jpg")
    os.sync()  # or a verdict would wait for the disk to take all that was just made
    return found | _serving(collection, scans, files[0])


def _fill(collection: Collection, files: list[Path]) -> None:
    """A few people are drawn very often, as politicians are."""
    random, card = np.random.default_rng(0), collection.store.model().card
    width = len(collection.recognizer().embed(files[0], cropped=True).results[0].features)
    basis = np.linalg.qr(random.normal(size=(width, LATENT)))[0].T.astype(np.float32)
    everyone = random.normal(size=(PEOPLE + STRANGERS, LATENT))

    def pictures_of(people: Any, noise: float) -> Floats:
        return unit((everyone[people] + noise * random.normal(size=(len(people), LATENT))) @ basis)

    fame = 1 / (random.permutation(len(everyone)) + 10)
    drawn = random.choice(len(everyone), FACES, p=fame / fame.sum())
    page = np.vstack(
        [np.asarray(Image.fromarray(read_picture(x)).resize((1000, PREVIEW // 2))) for x in files[:2]]
    )
    thumbnail = np.asarray(Image.fromarray(read_picture(files[0])).resize((THUMBNAIL, THUMBNAIL)))
    filler, (drawing, photo) = Filler(collection, jpeg(thumbnail), jpeg(page, 75)), card.modalities
    filler.add(
        "portraits",
        ((f"Person {x}", [(photo, own)]) for x in range(PEOPLE) for own in pictures_of([x] * PORTRAITS, 0.7)),
    )
    pages = (pictures_of(people, 1.4) for people in drawn.reshape(-1, ON_A_PAGE))
    faces = filler.add("scans", ((None, [(drawing, own) for own in page]) for page in pages))
    # Whole people at a time, the most drawn first: a verdict on one of theirs is the slowest.
    counts = np.bincount(drawn)[:PEOPLE]
    for person in np.argsort(-counts)[
        : np.searchsorted(np.cumsum(np.sort(counts)[::-1] // 2), CONFIRMED) + 1
    ]:
        collection.verdicts.give(
            "confirm", np.array(faces)[drawn == person][::2].tolist(), f"Person {person}"
        )


def _second_pass(scratch: Path, gallery: Path) -> dict[str, Any]:
    """The whole command. The files are small, blank and much alike, since a second pass opens none."""
    for number in range(UNCHANGED):
        (box := scratch / "unchanged" / str(number // 100)).mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (40, 40), number % 100).save(box / f"{number}.png")
    command = "fdrd", "index", "unchanged", "--gallery", gallery
    watch(scratch, *command)
    with _neighbours() as others:
        usage = watch(scratch, *command)
    assert f"0 files were new or changed, {UNCHANGED} unchanged" in usage.output
    return {"files": UNCHANGED, "seconds": round(usage.seconds, 1)} | others


def _serving(collection: Collection, scans: Path, picture: Path) -> dict[str, Any]:
    collection.warm()
    sought = collection.recognizer().embed(picture, cropped=True).results
    command = ["fdrd", "serve", str(scans), f"--gallery={collection.store.path}", "--port=0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, _peak(server.pid) as memory:
        try:
            assert server.stdout
            client = _Client(server.stdout.readline().split()[-1])
            files = {"file": picture.read_bytes(), "cropped": (None, "true")}
            client.ask("", "POST", "api/search", files=files)  # the server now holds the networks too
            phases = {}
            for phase, task in (("indexing", "Reading files"), ("grouping", "Grouping strangers")):
                client.wait_for(task)
                client.times.clear()
                with _neighbours() as others:
                    while client.task() == task and len(client.times["undo"]) < ROUNDS:
                        client.round(lambda: seek(collection.store, collection.suggestions, sought))
                phases[phase] = {"requests": client.figures()} | others
                for file in scans.iterdir():  # so that the pass ends
                    file.unlink()
            client.wait_for(None)
        finally:
            server.terminate()
    return phases | {"serving_mb": max(memory) // 2**20}


class _Client:
    def __init__(self, address: str) -> None:
        self._address, self._session, self._random = address, requests.Session(), np.random.default_rng(0)
        self.times: dict[str, list[float]] = defaultdict(list)

    def ask(self, label: str, method: str, path: str, **options: Any) -> Any:
        answer = self._timed(label, lambda: self._session.request(method, self._address + path, **options))
        answer.raise_for_status()
        return answer.json() if "json" in answer.headers["content-type"] else None

    def _timed(self, label: str, work: Callable[[], Any]) -> Any:
        began = time.perf_counter()
        result = work()
        self.times[label].append(1000 * (time.perf_counter() - began))
        return result

    def task(self) -> str | None:
        progress = self.ask("other screens", "GET", "api/status")["activity"]["progress"]
        return progress and progress["task"]  # type: ignore[no-any-return]

    def wait_for(self, task: str | None) -> None:
        while self.task() != task:
            time.sleep(0.2)

    def round(self, search: Callable[[], object]) -> None:
        """Every screen and every kind of verdict, with no pause."""
        (face,) = self.ask("", "GET", f"api/faces?limit=1&offset={self._random.integers(20_000)}")["items"]
        person, one = face["suggestion"], {"faces": [face["id"]]}
        many = [x["id"] for x in self.ask("", "GET", f"api/faces?person={person}&limit=48")["items"]]
        for verdict in (  # each changes someone's pictures, which is the slowest case
            {"verdict": "confirm", "person": person},
            {"verdict": "reject", "person": person},
            {"verdict": "confirm", "name": f"New {face['id']}"},
            {"verdict": "not-a-face"},
        ):
            self.ask("verdict", "POST", "api/verdicts", json=one | verdict)
            self.ask("review", "GET", "")
        grid = {"verdict": "confirm", "person": person, "faces": many}
        self.ask("verdict on a grid", "POST", "api/verdicts", json=grid)
        self.ask("undo", "POST", "api/undo", json={})
        for path in (*SCREENS, f"people/{person}", f"pages/{face['page_id']}"):
            self.ask("other screens", "GET", path)
        self.ask("pictures", "GET", f"api/pages/{face['page_id']}/picture")
        self.ask("pictures", "GET", f"api/faces/{face['id']}/thumbnail")
        self.ask("search by name", "GET", f"search?q=son+{self._random.integers(500)}")
        self._timed("search by picture", search)

    def figures(self) -> dict[str, Any]:
        """In milliseconds."""
        return {
            label: {
                "count": len(x),
                "median": round(statistics.median(x)),
                "slowest": round(max(x)),
                "over_target": sum(own >= TARGET for own in x),
            }
            for label, x in self.times.items()
            if label
        }


@contextmanager
def _peak(pid: int) -> Iterator[list[int]]:
    """Samples of the resident memory of a process and its children together."""
    samples, done = [], threading.Event()

    def sample() -> None:
        while not done.wait(0.1):
            with suppress(psutil.Error):
                root = psutil.Process(pid)
                samples.append(sum(x.memory_info().rss for x in (root, *root.children())))

    threading.Thread(target=sample, daemon=True).start()
    yield samples
    done.set()


@contextmanager
def _neighbours() -> Iterator[dict[str, float]]:
    """How many cores the machine's other processes kept busy meanwhile."""

    def seconds() -> float:
        machine, root = psutil.cpu_times(), psutil.Process()
        own = sum(sum(x.cpu_times()[:4]) for x in (root, *root.children(recursive=True)))
        return float(machine.user + machine.nice + machine.system - own)

    found: dict[str, float] = {}
    began, before = time.perf_counter(), seconds()
    yield found
    found["other_cores"] = round(max(seconds() - before, 0) / (time.perf_counter() - began), 1)
