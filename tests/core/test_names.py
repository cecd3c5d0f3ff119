from fdrd.core.names import name_key


def test_spellings_that_look_alike_are_one_name():
    assert {name_key(name) for name in ("Zoë Ann", "ZOE\u0308 ANN", " zoë\u00a0 Ann ")} == {"zoë ann"}
    assert len({name_key(name) for name in ("Zoë", "Zoe", "007", "7")}) == 4
