import shutil
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fdrd import Collection, Recognizer, UserError
from fdrd.collection import suggestions
from fdrd.collection.verdicts import ABOUT_A_PERSON
from fdrd.inference.gallery import Gallery
from tests.archive import MODEL, PEOPLE, face_in, page_of, verdicts


@pytest.mark.parametrize("most", [2500, 6], ids=["small", "too large to redo whole"])
def test_a_confirmation_changes_other_suggestions_at_once(collection, monkeypatch, most):
    monkeypatch.setattr(suggestions, "MOST_FACES", most)
    collection.verdicts.give("confirm", [face_in(collection, "700-0").id], " Di  Stranger ")
    assert {face_in(collection, f"700-{x}").suggested_name for x in range(1, 5)} == {"Di Stranger"}
    assert collection.is_behind() == (most == 6)
    collection.verdicts.undo()
    assert [person.name for person in collection.people.find().items] == list(PEOPLE)
    assert "Di Stranger" not in {face.suggested_name for face in collection.faces.all()}


def test_a_verdict_that_names_nobody_leaves_no_work_for_the_background(collection, monkeypatch):
    monkeypatch.setattr(suggestions, "MOST_FACES", 6)
    face = face_in(collection, "500-0")
    collection.verdicts.give("reject", [face.id], "Ada Lovelace")
    assert face_in(collection, "500-0").suggestion not in (None, face.suggestion)
    collection.verdicts.undo()
    assert (face_in(collection, "500-0").suggestion, collection.is_behind()) == (face.suggestion, False)


def test_a_rejected_name_is_never_offered_again(collection):
    face, other = face_in(collection, "500-0").id, face_in(collection, "500-1").id

    def offered():
        review = collection.faces.review(face)
        return {review.face.suggested_name, *(x.name for x in review.candidates)} - {None}

    collection.verdicts.give("reject", [face], "Ada Lovelace")
    collection.verdicts.give("confirm", [other], "Ada Lovelace")
    collection.people.merge("Ada Lovelace", "Bob")
    collection.update()
    assert offered() == {"Cy", "Zoë 李"}
    for name in ("Cy", "Zoë 李"):
        collection.verdicts.give("reject", [face], name)
    assert offered() == set()
    collection.verdicts.give("allow", [face], "Cy")
    assert offered() == {"Cy"}


STEPS = st.tuples(
    st.sampled_from(["confirm", "confirm", "reject", "allow", "unknown", "not-a-face", "reopen"]),
    st.lists(st.sampled_from([1, 2, 3, 13, 14, 15]), min_size=1, max_size=3),  # portraits, and cartoons
    st.sampled_from(["Ada Lovelace", "Bob", "New"]),
)


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(STEPS, max_size=6))
def test_undoing_brings_back_every_earlier_state(collection, tmp_path, steps):
    copy = Collection(gallery := shutil.copy(collection.store.path, tmp_path / "copy"), demo=True)

    def state():
        found = copy.recognizer().identify(page_of((500, 9)), gallery).results[0].matches
        judged = {x: copy.faces.review(x) for x in (1, 2, 3, 13, 14, 15)}
        faces = {x: (own.face.verdict, own.face.name, own.rejected) for x, own in judged.items()}
        return faces, Gallery(gallery).people(), [(x.identity, round(x.score, 4)) for x in found]

    states = []
    for verdict, faces, name in steps:
        before = state()
        with suppress(UserError):  # New may not exist yet
            copy.verdicts.give(verdict, faces, name if verdict in ABOUT_A_PERSON else None)
            states.append(before)
    for before in reversed(states):
        copy.verdicts.undo()
        assert state() == before
    with pytest.raises(UserError, match="no such verdict"):
        copy.verdicts.undo()


def test_an_earlier_verdict_is_undone_only_if_its_faces_have_had_no_later_one(collection):
    first, second = (collection.verdicts.give("confirm", [face], "Bob") for face in (13, 14))
    collection.verdicts.give("not-a-face", [14])
    collection.verdicts.undo(first.id)
    with pytest.raises(UserError, match="later verdict"):
        collection.verdicts.undo(second.id)
    assert [verdicts(collection)[face][0] for face in (13, 14)] == ["open", "not-a-face"]


@pytest.mark.parametrize(
    ("verdict", "message"),
    [
        (("confirm", [13, 999], "New"), "no face 999"),
        (("confirm", [13], " \u200b"), "blank"),
        (("confirm", [13], "Unknown"), "blank, or unknown"),
        (("confirm", [13], "x" * 201), "200 characters"),
        (("confirm", [13]), "needs a person"),
        (("reject", [13], "Nobody"), "nobody called"),
        (("bless", [13]), "one of"),
        (("unknown", []), "takes 1 to"),
    ],
)
def test_a_faulty_verdict_changes_nothing(collection, verdict, message):
    before = collection.store.path.read_bytes()
    with pytest.raises(UserError, match=message):
        collection.verdicts.give(*verdict)
    assert collection.store.path.read_bytes() == before


def test_a_face_that_cannot_be_judged_can_be_named_and_teaches_the_model_nothing(collection):
    def scores():
        return (
            Recognizer(MODEL, demo=True).identify(page_of((501, 9)), collection.store.path).results[0].matches
        )

    before, page = scores(), face_in(collection, "501-0")
    (speck,) = collection.faces.draw(page.page_id, (0, 0, 12, 12)).faces
    assert collection.faces.review(speck).candidates == []
    collection.verdicts.give("confirm", [speck], "Bob")
    assert (collection.people.get("Bob").confirmed, scores()) == (1, before)
    for box, message in ((page.box, "already a face"), ((500, 0, 600, 90), "within 128 x 128")):
        with pytest.raises(UserError, match=message):
            collection.faces.draw(page.page_id, box)
