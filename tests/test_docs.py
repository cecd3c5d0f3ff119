import re

import pytest

from tools.closure import ROOT
from tools.doc_tables.__main__ import outdated_pages

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_tables_are_those_of_the_committed_results():
    assert "<!-- table:headline -->" in PAGES[0].read_text()
    assert list(outdated_pages()) == [], "run `python -m tools.doc_tables`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_source_paths_lead_somewhere(page):
    text = page.read_text()
    linked = [page.parent / target for target in re.findall(r"\]\((?!https?:)([^)#]+)", text)]
    named = [ROOT / path for path in re.findall(r"`((?:fdrd|stages|tests|benchmarks)/[\w/.]+)`", text)]
    assert [path for path in linked + named if not path.exists()] == []
