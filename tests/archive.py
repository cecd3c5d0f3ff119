"""A small archive of drawn faces, and a real server for it."""

import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import requests
from PIL import Image

from fdrd.datasets.demo import draw
from tests.project import Project

FIXTURES = Path(__file__).parent / "fixtures"
MODEL, OTHER_MODEL = FIXTURES / "format-2/bundle", FIXTURES / "format-1/bundle"
PEOPLE = {"Ada Lovelace": 500, "Bob": 501, "Cy": 502, "Zoë 李": 503}
STRANGER = 700


def page_of(*faces):
    """Each is (person, number)."""
    drawn = [draw(person, "caricature", number).copy() for person, number in faces]
    for face in drawn:
        face[(face == face[0, 0]).all(2)] = 240
    return np.hstack(drawn)


def save(path, pixels, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)
    return path


def fill(root):
    """Three portraits and three cartoons of each person, and five cartoons of a stranger."""
    for name, person in PEOPLE.items():
        for number in range(3):
            save(root / f"portraits/{name}/{number}.png", draw(person, "photo", number))
            save(root / f"scans/{person}-{number}.png", page_of((person, number)))
    for number in range(5):
        save(root / f"scans/{STRANGER}-{number}.png", page_of((STRANGER, number)))


def face_in(collection, name):
    """The one face of the file with that stem."""
    (face,) = [x for x in collection.faces.all() if x.file and Path(x.file).stem == name]
    return face


def verdicts(collection):
    return {x.id: (x.verdict, x.name, collection.faces.review(x.id).rejected) for x in collection.faces.all()}


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


class Server:
    def __init__(self, process):
        self.process = process
        line = process.stdout.readline()
        assert line, process.stderr.read()
        self.printed = line.split()[-1]
        self.port = int(self.printed.split(":")[2].partition("/")[0])
        self.address = f"http://127.0.0.1:{self.port}/"
        self.session = requests.Session()
        self.session.trust_env = False  # no proxy

    def ask(self, method, path, **options):
        return self.session.request(method, self.address + path, timeout=60, **options)

    def api(self, path, method="GET", **options):
        answer = self.ask(method, f"api/{path}", **options)
        assert answer.ok, answer.text
        return answer.json()

    def settle(self):
        until(lambda: not self.api("status")["activity"]["progress"])


@contextmanager
def serving(root, *options, env=None):
    command = "fdrd", "serve", ".", "--model", MODEL, "--demo", "--port", 0, "--no-browser", *options
    with Project(root).start(*command, env=env) as process:
        try:
            yield Server(process)
        finally:
            process.terminate()
        assert "Traceback" not in process.stderr.read()
