"""`fdrd tables`, on made-up results."""

import json

import pypdfium2
import pytest

from tests.project import Project

WAYS = {"cavi": ("caricature_to_photo", "photo_to_caricature"), "cufs_2": ("sketch_to_photo",)}
ODD = "50%_of_#1&{more}"


@pytest.fixture
def here(tmp_path):
    for dataset, name, rank1 in (
        ("cavi", "fdrd", (80, 90)),
        ("cavi", ODD, (70, 91)),
        ("cufs_2", "fdrd", (97,)),
    ):
        rows = {
            row: {
                way: {"rank1": x - lower, "auc": 99 - lower}
                for way, x in zip(WAYS[dataset], rank1, strict=True)
            }
            for row, lower in (("model", 0), ("untuned", 20))
        }
        (tmp_path / dataset).mkdir(exist_ok=True)
        result = {"dataset": dataset, "per_round": {"round-01": rows}, "splits": {"round-01": dataset}}
        (tmp_path / dataset / f"{name}.json").write_text(json.dumps(result))
    return Project(tmp_path)


FILES = ("cavi/fdrd.json", f"cavi/{ODD}.json", "cufs_2/fdrd.json")


def test_results_of_several_data_sets_stand_side_by_side_with_the_best_marked(here):
    header, _, *rows = here.run("fdrd", "tables", *FILES).stdout.splitlines()
    assert header.startswith(
        "| Rank-1, % | cavi, caricature → photo | cavi, photo → caricature | cufs\\_2, sketch"
    )
    assert [row.split(" | ")[1:4] for row in rows] == [
        ["**80.0**", "90.0", "**97.0**"],
        ["70.0", "**91.0**", "not measured"],
        ["60.0", "70.0", "77.0"],
    ]
    assert "| AUC, % |" in here.run("fdrd", "tables", *FILES[:2], "--figure", "auc").stdout
    assert "different names" in here.refuses("fdrd", "tables", FILES[0], FILES[0])
    assert "Choose from: rank1" in here.refuses("fdrd", "tables", FILES[0], "--figure", "probes")


@pytest.mark.parametrize("files", [FILES, FILES[:2]])
def test_the_latex_compiles_and_names_stay_text(here, files):
    table = here.run("fdrd", "tables", "--latex", *files).stdout
    assert r"\textbf{80.0} & 90.0" in table
    preamble = r"\documentclass{article}\usepackage{booktabs}\pdfpagewidth=90cm"
    (here.root / "table.tex").write_text(f"{preamble}\\begin{{document}}\n{table}\\end{{document}}\n")
    here.run("pdflatex", "-halt-on-error", "-interaction=nonstopmode", "table.tex")
    printed = pypdfium2.PdfDocument(here.root / "table.pdf")[0].get_textpage().get_text_bounded()
    assert all(text in printed for text in ("Rank-1, %", "FDRD", "50%", "#1&{more}", "91.0"))
