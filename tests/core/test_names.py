from hypothesis import given
from hypothesis import strategies as st

from fdrd.core.names import name_key


def test_spellings_that_look_alike_are_one_name():
    assert {name_key(name) for name in ("Zoë Ann", "ZOE\u0308 ANN", " zoë\u00a0 Ann ")} == {"zoë ann"}
    assert len({name_key(name) for name in ("Zoë", "Zoe", "007", "7")}) == 4


def test_kinds_of_apostrophe_and_dash_and_invisible_characters_make_no_new_name():
    spellings = (
        "O'Brien-Li",
        "O\u2019Brien\u2013Li",
        "O\u200b'Brien-Li\u200e",
        "\ufeffO\u00b4Bri\u00aden\u2011Li",
    )
    assert set(map(name_key, spellings)) == {"o'brien-li"}


@given(st.text())
def test_a_key_is_its_own_key(name):
    assert name_key(name_key(name)) == name_key(name)
