"""`python -m tools.doc_tables` rewrites what stands between `<!-- table:NAME -->` and `<!-- /table -->`."""

from pathlib import Path

from fdrd.reporting.tables import outdated, rewrite
from tools.closure import ROOT
from tools.doc_tables import accuracy, collection, comparisons, dvg, naming, speed

MODULES = accuracy, collection, comparisons, dvg, naming, speed
TABLES = {table.__name__: table for module in MODULES for table in module.TABLES}


def outdated_pages() -> dict[Path, str]:
    return outdated(ROOT, "table", lambda name: TABLES[name](ROOT / "metrics"))


if __name__ == "__main__":
    print(*rewrite(outdated_pages()), sep="\n")
