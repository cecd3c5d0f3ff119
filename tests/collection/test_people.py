import os
import random

import pytest

from fdrd import UserError
from fdrd.datasets.demo import draw
from fdrd.inference.database import transaction
from fdrd.inference.gallery import Gallery
from fdrd.inference.records import Names
from tests.archive import face_in, page_of, save
from tests.project import Project


def names(collection, *arguments, **options):
    return [person.name for person in collection.people.find(*arguments, **options).items]


def test_a_mended_name_also_gets_the_next_portraits_of_its_old_folder(collection, root):
    collection.people.rename("bob", "Robert")
    collection.people.merge("Cy", "Robert")
    for name in ("Bob", "Cy"):
        save(root / f"portraits/{name}/new.png", draw(501, "photo", len(name) + 5))
    collection.update()
    assert Gallery(collection.store.path).people() == {"Ada Lovelace": 3, "Robert": 8, "Zoë 李": 3}
    with pytest.raises(UserError, match="merge them"):
        collection.people.rename("Robert", "ADA LOVELACE")


def test_a_removed_portrait_stays_removed_and_the_person_is_said_to_have_too_few(collection, root):
    portrait = collection.faces.find("portraits", "Bob").items[0]
    collection.verdicts.give("reject", [portrait.id], "Bob")
    os.rename(portrait.file, root / "portraits/Bob/renamed.png")  # noqa: PTH104
    collection.update(retry=True)
    assert (collection.people.get("Bob").portraits, names(collection, needing_portraits=True)) == (2, ["Bob"])


def test_people_are_found_by_part_of_a_name_or_by_their_authority_id(collection):
    ada = collection.people.link("Ada Lovelace", " https://www.wikidata.org/wiki/q7259 ")
    assert (ada.authority, ada.authority_url) == ("Q7259", "https://www.wikidata.org/wiki/Q7259")
    assert collection.people.link("Bob", "javascript:alert(1)").authority_url is None
    found = [names(collection, text) for text in ("ZOE", "lovelace ada", "q7259", "%")]
    assert found == [["Zoë 李"], ["Ada Lovelace"], ["Ada Lovelace"], []]
    with pytest.raises(UserError, match="already Ada Lovelace's"):
        collection.people.link("Cy", "Q7259")
    with pytest.raises(UserError, match="Clear one first"):
        collection.people.merge("Ada Lovelace", "Bob")
    assert collection.people.merge("Ada Lovelace", "Cy").authority == "Q7259"


def test_erasing_leaves_no_trace_of_a_name_even_after_the_next_pass(collection, root):
    (root / "portraits/Ada Lovelace/broken.jpg").touch()
    save(root / "portraits/Ada Lovelace/group.png", page_of((1, 0), (2, 0)))
    collection.update()
    cartoon, portrait = (
        face_in(collection, "500-0").id,
        collection.faces.find("portraits", "Ada Lovelace").items[0],
    )
    collection.verdicts.give("confirm", [cartoon], "Ada Lovelace")
    collection.verdicts.give("reject", [face_in(collection, "501-0").id, portrait.id], "Ada Lovelace")
    collection.people.rename("Ada Lovelace", "Augusta King")
    collection.people.link("Augusta King", "Q7259")
    traces = [b"lovelace", b"augusta", b"q7259", collection.faces.thumbnail(portrait.id)[700:740].lower()]

    def left():
        return [trace for trace in traces if trace in collection.store.path.read_bytes().lower()]

    assert left() == traces
    assert collection.people.erase("Augusta King") == 0
    assert left() == []
    (root / "portraits/Ada Lovelace/elsewhere.jpg").symlink_to(root.parent / "nowhere.jpg")
    collection.update(retry=True)
    assert (left(), names(collection)) == ([], ["Bob", "Cy", "Zoë 李"])
    assert collection.faces.review(cartoon).face.verdict == "open"
    assert sorted(x.name for x in root.iterdir()) == ["fdrd.gallery", "portraits", "scans"]
    with pytest.raises(UserError, match="no such verdict"):
        collection.verdicts.undo()


def test_erasing_tells_of_a_scan_that_has_the_name_in_its_path(collection, root):
    (root / "scans/500-0.png").rename(root / "scans/ada_lovelace_1843.png")
    collection.update()
    done = Project(root).run("fdrd", "remove", "Ada Lovelace", "--gallery", "fdrd.gallery")
    assert "still in the paths of scans (1)" in done.stderr


def test_no_copy_of_an_erased_name_is_left_between_the_rows_of_a_busy_gallery(collection):
    chance, gallery = random.Random(0), collection.store.path
    everyone = [f"{chance.getrandbits(64):016x}{'z' * chance.randrange(60)}" for _ in range(6000)]
    with transaction(gallery, write=True) as db:
        for name in everyone:
            Names(db).add(name)
    Gallery(gallery).remove(*everyone[::2])
    content = gallery.read_bytes()
    assert [name for name in everyone if name[:16].encode() in content] == everyone[1::2]
