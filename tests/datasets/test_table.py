import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fdrd.core.errors import UserError
from fdrd.datasets.table import list_table, read_table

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
        (b"path,identity,left,top\n", "four columns"),
        (b"path,identity,x,y,width,height\n", "four columns"),
        (b"path,identity,left,top,right,bottom\na.png,Ada,1,2,,4\n", "line 2: right is ''"),
        (b"path;identity;left;top;right;bottom\na.png;Ada;1;2;1.300;4\n", "thousands or a fraction"),
        (b"path,identity,page\na.png,Ada,0\n", "pages count 1, 2, 3"),
        (b"path,identity,left,top,right,bottom\na.png,Ada,1,2,30,40\n", "training cannot use a box"),
        ("path,identity\na.png,Zoë\n".encode("cp1252"), "CSV UTF-8"),
    ],
)
def test_an_unclear_table_is_refused(tmp_path, content, message):
    (tmp_path / "table.csv").write_bytes(content)
    with pytest.raises(UserError, match=message):
        list_table(tmp_path / "table.csv")


def test_a_box_is_read_as_spreadsheets_write_numbers(tmp_path):
    (tmp_path / "t.csv").write_text(
        "Path;Identity;Page;Left;Top;Right;Bottom\na;Ada;2,0;10,5;2.25;1 200;4E+02\n"
    )
    (row,) = read_table(tmp_path / "t.csv")
    assert (row.page, row.box) == (2, (10.5, 2.25, 1200, 400))
