import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fdrd.core.errors import UserError
from fdrd.datasets.table import list_table

NAMES = st.one_of(
    st.sampled_from(["007", "NA", "1e5", "Smith, J.", 'the "Rock"; Jr']), st.text("aé李 ,;'\"", min_size=1)
)


@given(
    names=st.lists(NAMES.map(str.strip).filter(bool), min_size=1, max_size=4),
    separator=st.sampled_from(",;\t"),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    mark=st.sampled_from(["", "\ufeff"]),
    case=st.sampled_from([str.lower, str.upper, str.title]),
    slash=st.sampled_from("/\\"),
    title=st.booleans(),
)
def test_every_way_of_saving_reads_the_same(
    tmp_path_factory, names, separator, newline, mark, case, slash, title
):
    text = io.StringIO()
    rows = [["My faces"]] * title + [[case(column) for column in ("identity", "path", "modality")]]
    for name in names:
        rows += [[name, f"a{slash}b.png", "photo"], ["", "", ""], []]
    csv.writer(text, delimiter=separator, lineterminator=newline).writerows(rows)
    table = tmp_path_factory.getbasetemp() / "table.csv"
    table.write_bytes((mark + text.getvalue()).encode())
    found = [(entry.file, entry.identity, entry.modality) for entry in list_table(table).entries]
    assert found == [(table.parent / "a/b.png", name, "photo") for name in names]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a.png,Ada\n", "no header row"),
        (b"path,identity\na.png,\n", "line 2: the identity is empty"),
        (b"path,identity\na.png,Smith, J.\n", "line 2: more cells"),
        (b'path,identity\na.png,"Ada\nb.png,Bob\n', "quote is not closed"),
        (b"path,identity,identity\n", "twice"),
        ("path,identity\na.png,Zoë\n".encode("cp1252"), "CSV UTF-8"),
    ],
)
def test_an_unclear_table_is_refused(tmp_path, content, message):
    (tmp_path / "table.csv").write_bytes(content)
    with pytest.raises(UserError, match=message):
        list_table(tmp_path / "table.csv")
