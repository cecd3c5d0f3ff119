"""`python -m tools.screenshot` takes the README's picture of the review, on drawn faces."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

from fdrd.collection.collection import Collection
from fdrd.collection.folders import GALLERY_FILE
from fdrd.datasets.demo import draw
from tools.closure import ROOT

MODEL = ROOT / "tests/fixtures/format-2/bundle"
NAMES = "Alma Reyes", "Bruno Keller", "Cecil Okafor", "Dora Lindqvist", "Emil Novak", "Farid Haddad"
FIRST, STRANGER = 500, 700  # of the drawn people. The model has seen none of these
PAPER = 240


def fill(root: Path) -> None:
    for person, name in enumerate(NAMES, FIRST):
        (home := root / "portraits" / name).mkdir(parents=True)
        for number in range(3):
            Image.fromarray(draw(person, "photo", number)).save(home / f"{number}.png")
    for week in range(1, 9):
        faces = [draw(person, "caricature", week) for person in (*range(FIRST, FIRST + 5), STRANGER)]
        for face in faces:
            face[(face == face[0, 0]).all(2)] = PAPER
        page = np.vstack([np.hstack(faces[:3]), np.hstack(faces[3:])])
        Image.fromarray(page).save(root / f"weekly-{week:02}.png")


def photograph(address: str) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 680})
        page.goto(address)
        page.wait_for_selector("#activity", state="hidden")
        page.wait_for_load_state("networkidle")
        page.screenshot(path=ROOT / "docs/review.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        fill(Path(folder))
        collection = Collection(Path(folder, GALLERY_FILE), folder, model=MODEL, demo=True)
        collection.update()
        surest = collection.faces.find("open", limit=1).items[0]
        for face in collection.faces.on_page(surest.page_id or 0)[:2]:
            collection.verdicts.give("confirm", [face.id], face.suggestion)
        command = ["fdrd", "serve", folder, "--demo", "--port=0", "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                photograph(server.stdout.readline().split()[-1])
            finally:
                server.terminate()
