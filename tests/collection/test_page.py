"""The archivist's jobs, in a real browser against a real server."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from fdrd.inference.ready import ready_id
from tests.archive import face_in, fill, page_of, save, serving, until, verdicts
from tests.browser import launched, visiting

MARKUP = "<img src=x onerror=alert(1)>\"'&"
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with launched() as browser:
        yield browser


@pytest.fixture
def page(browser, server):
    server.settle()
    with visiting(browser, server.address) as page:
        yield page


def press(page, *keys):
    """Each once the page has answered the one before."""
    for key in keys:
        page.keyboard.press(key)
        expect(page.locator("body[aria-busy]")).to_have_count(0)


def go(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def tab_to(page, text):
    for _ in range(60):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.innerText").startswith(text):
            return
    pytest.fail(f"the keyboard does not reach {text}")


def shown(page):
    return int(page.locator("[data-face]").get_attribute("data-face"))


def drop(page, target, file):
    transfer = page.evaluate_handle(
        """([name, bytes]) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], name));
            return transfer;
        }""",
        [file.name, list(file.read_bytes())],
    )
    page.dispatch_event(target, "drop", {"dataTransfer": transfer})


def test_from_an_empty_folder_to_an_export(browser, tmp_path):
    fill(tmp_path / "desk")
    (tmp_path / "desk/broken.jpg").write_text("not a picture")
    (tmp_path / "new").mkdir()
    with serving(tmp_path / "new") as server, visiting(browser, server.address) as page:
        expect(page.locator("h1")).to_have_text("Name the people in your cartoons")
        expect(page.locator("footer")).to_contain_text("A match is a lead, not evidence")
        page.set_input_files("[data-drop=portraits] input", tmp_path / "desk/portraits")
        expect(page.locator("#toast")).to_have_text("Added 12 files.")
        for file in ("broken.jpg", "scans/501-0.png"):
            drop(page, "[data-drop=scans]", tmp_path / "desk" / file)
        expect(page.locator(".candidates li").first).to_contain_text("Bob?")
        press(page, "Enter")
        expect(page.locator("h1")).to_have_text("Every face has a verdict")
        go(page, "i")
        expect(page.locator("#skipped li")).to_have_text(re.compile(r"broken\.jpg\s+Empty, damaged"))
        go(page, "e")
        with page.expect_download() as download:
            page.get_by_role("link", name="CSV").click()
        assert re.search(r"501-0\.png,1,.*,confirmed,Bob", download.value.path().read_text())
        page.get_by_role("button", name="Write beside the originals").click()
        expect(page.locator("#toast")).to_have_text("Wrote 13 sidecars.")


def test_a_screen_that_renews_itself_gives_way_to_a_verdict(page, collection):
    held = []
    page.goto(address := f"/people/{collection.people.get('Bob').id}")
    page.route(f"**{address}", lambda route: route.continue_() if held else held.append(route))
    page.request.post("/api/update", data={})
    until(lambda: page.wait_for_timeout(20) or held)
    page.locator("[name=faces]").first.focus()
    press(page, "Space")
    page.get_by_role("button", name="Remove the selected").click()
    expect(page.locator("main h2").first).to_have_text("2 portraits")
    with page.expect_response(f"**{address}") as late:
        held[0].fulfill(content_type="text/html", body="<header><nav></nav></header><main>Stale</main>")
    late.value.finished()
    page.evaluate("fetch('/api/status')")
    expect(page.locator("main h2").first).to_have_text("2 portraits")


def test_a_screen_that_renews_itself_can_be_left_by_a_key(page):
    held = []
    go(page, "e")
    page.route("**/export", lambda route: held.append(route))
    page.request.post("/api/update", data={})
    until(lambda: page.wait_for_timeout(20) or held)
    go(page, "i")
    expect(page).to_have_url("/files")


def test_files_are_added_though_the_screen_was_replaced_while_they_were_chosen(page, root):
    go(page, "i")
    with page.expect_file_chooser() as chooser:
        page.get_by_text("Choose files").click()
    page.get_by_role("button", name="Look for new files").click()
    until(lambda: not chooser.value.element.evaluate("input => input.isConnected"))
    chooser.value.element.evaluate(
        """input => {
            const transfer = new DataTransfer();
            transfer.items.add(new File(["late"], "late.png"));
            input.files = transfer.files;
            input.dispatchEvent(new Event("change", {bubbles: true}));
        }"""
    )
    expect(page.locator("#toast")).to_have_text("Added 1 file.")
    assert (root / "uploads/late.png").read_text() == "late"


def test_one_key_gives_each_verdict_and_one_undoes_it(page, collection):
    faces = []
    for keys in (["Enter"], ["2"], ["x"], ["u"], ["f"], ["n", *"Flux", "Enter"]):
        if keys == ["f"]:
            press(page, "ArrowRight")  # so that undoing must also find a face further down the queue
        faces.append(collection.faces.review(shown(page)))
        press(page, *keys)
    first, second, third = ([x.name for x in review.candidates] for review in faces[:3])
    after = [collection.faces.review(review.face.id) for review in faces]
    assert [(x.face.verdict, x.face.name, *x.rejected.values()) for x in after] == [
        ("confirmed", first[0]),
        ("confirmed", second[1]),
        ("open", None, third[0]),
        ("unknown", None),
        ("not-a-face", None),
        ("confirmed", "Flux"),
    ]
    page.reload()
    for review in reversed(faces):
        press(page, "z")
        assert shown(page) == review.face.id
    expect(page.locator("#open")).to_have_text("17")
    assert (collection.counts().people, collection.faces.review(faces[2].face.id).rejected) == (4, {})


def test_the_grid_and_a_group_of_strangers_name_many_at_once(page, collection):
    go(page, "g")
    name, count = page.locator("h1 a").inner_text(), page.locator(".tile").count()
    press(page, "Enter")
    expect(page.locator("#toast")).to_contain_text("Select some faces")
    press(page, "a", "ArrowRight", "Space", "Enter")
    assert collection.people.get(name).confirmed == count - 1 > 1
    go(page, "s")
    press(page, "n", *"Di", "Enter")
    expect(page.locator("h1")).to_have_text("No stranger recurs")
    assert face_in(collection, "700-4").name == "Di"

    page.goto(f"/people/{collection.people.get(name).id}")
    borders = [
        page.locator(f".tile.{x}").first.evaluate("x => getComputedStyle(x).borderStyle")
        for x in ("confirmed", "suggested")
    ]
    assert borders == ["solid", "dashed"]


def test_a_missed_face_is_drawn_with_the_mouse_or_the_keys(page, collection, root):
    faint = (page_of((501, 9)) // 10 + 216).astype(np.uint8)  # too faint for the detector
    save(root / "faint.png", np.pad(faint, ((0, 0), (0, 128), (0, 0)), constant_values=240))
    go(page, "i")
    page.get_by_role("button", name="Look for new files").click()
    page.get_by_role("link", name="faint.png").click()
    sheet = page.locator("#canvas image").bounding_box()
    page.mouse.move(sheet["x"] + sheet["width"] / 16, sheet["y"] + sheet["height"] / 8)
    page.mouse.down()
    page.mouse.move(sheet["x"] + sheet["width"] * 7 / 16, sheet["y"] + sheet["height"] * 7 / 8)
    page.mouse.up()
    press(page, "Enter", "n", *"Bob", "Enter")
    drawn = face_in(collection, "faint")
    assert (drawn.name, drawn.box) == ("Bob", pytest.approx((16, 16, 112, 112), abs=1))
    go(page, "d")
    press(page, *["ArrowRight"] * 11, "Shift+ArrowDown", "Enter")
    assert collection.faces.review(shown(page)).face.box == (152, 48, 184, 84)


def test_a_person_is_renamed_linked_merged_and_erased_by_keyboard(page, collection):
    def fill_in(button, text):
        tab_to(page, button)
        press(page, "Enter", "Control+a", *text, "Enter")

    page.goto(f"/people/{collection.people.get('Bob').id}")
    fill_in("Rename", "Cy")
    expect(page.locator("#rename .problem")).to_contain_text("already someone called Cy")
    press(page, "Control+a", *"Rob", "Enter")
    fill_in("Authority ID", "q42")
    expect(page.locator("h1 a")).to_have_attribute("href", "https://www.wikidata.org/wiki/Q42")
    fill_in("Merge", "Cy")
    tab_to(page, "Remove the selected")
    press(page, "Tab", "Space", "Shift+Tab", "Enter")
    expect(page.locator("main h2").first).to_have_text("5 portraits")
    tab_to(page, "Erase")
    press(page, "Enter", "Shift+Tab", "Enter", *"Rob", "Enter")
    expect(page.locator("#erase-now .problem")).to_contain_text("nobody was erased")
    press(page, "Control+a", *"Cy", "Enter")
    expect(page.locator(".cards strong")).to_have_text(["Ada Lovelace", "Zoë 李"])


def test_search_by_name_and_by_picture(page, root):
    go(page, "/")
    page.keyboard.type("zoe")
    go(page, "Enter")
    expect(page.locator(".cards strong")).to_have_text(["Zoë 李"])
    drop(page, "[data-drop=search]", root / "portraits/Bob/0.png")
    expect(page.locator(".heading .tag").first).to_contain_text("Bob?")
    expect(page.locator(".tile").first).to_contain_text("✓ Bob")
    drop(page, "[data-drop=search]", save(root.parent / "blank.png", np.full((90, 90, 3), 240, np.uint8)))
    expect(page.locator("#toast")).to_have_text("No face found.")


def test_the_model_is_changed_and_every_verdict_stays(browser, collection, root, stand_ins):
    collection.verdicts.give("confirm", [face_in(collection, "700-0").id], "Di")
    before = verdicts(collection)
    with (
        serving(root, env={"FDRD_WEIGHTS": str(stand_ins)}) as server,
        visiting(browser, server.address) as page,
    ):
        server.settle()
        go(page, "e")
        page.get_by_role("button", name="Change to fast").click()
        expect(page.locator(".option", has_text="15 MB")).to_contain_text("In use", timeout=300_000)
    assert (collection.models.state().model, verdicts(collection)) == (ready_id("fast"), before)


def test_work_that_fails_in_the_background_is_shown_and_can_be_tried_again(page, root, tmp_path):
    (root / "fdrd.gallery").rename(tmp_path / "away")
    expect(page.locator("#failure")).to_contain_text("There is no gallery")
    (tmp_path / "away").rename(root / "fdrd.gallery")
    save(root / "new.png", page_of((500, 9)))
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#open")).to_have_text("18")
    expect(page.locator("#failure")).to_be_hidden()


def test_every_screen_keeps_names_as_text_and_fits_a_narrow_window(page, collection, root, server):
    (root / "scans/500-0.png").rename(root / f"scans/{MARKUP}.png")
    (root / f"{MARKUP}.jpg").touch()
    person = collection.people.rename("Ada Lovelace", MARKUP + "W" * 150).id
    collection.update()
    face = face_in(collection, MARKUP)
    with_markup = [f"faces/{face.id}", f"pages/{face.page_id}", "grid", "people", f"people/{person}", "files"]
    page.set_viewport_size({"width": 380, "height": 700})
    for path in (
        *with_markup,
        "",
        "strangers",
        "search?q=img",
        "export",
        "api",
        "aside/unknown",
        "people/99",
    ):
        assert page.goto(f"/{path}").status == (404 if path == "people/99" else 200)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path
        assert page.locator("img[src=x]").count() == 0
        assert path not in with_markup or MARKUP in page.locator("main").text_content()

    page.goto("/")
    server.process.kill()
    press(page, "Enter")
    expect(page.locator("#toast")).to_contain_text("The server does not answer")
    assert collection.counts().confirmed == 0
