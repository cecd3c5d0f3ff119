"""The tables in the README and docs, made from the files in metrics/.

A page marks a table's place with `<!-- table:NAME -->` and `<!-- /table -->`.
"""

import re
from pathlib import Path

from fdrd.core.files import write_bytes
from fdrd.reporting import accuracy_tables, dvg_tables, speed_tables, study_tables

TABLES = {
    table.__name__: table
    for module in (accuracy_tables, study_tables, dvg_tables, speed_tables)
    for table in module.TABLES
}
_PLACE = re.compile(r"(<!-- table:(\w+) -->\n).*?(<!-- /table -->)", re.DOTALL)


def outdated(root: Path) -> dict[Path, str]:
    """The pages whose tables differ from the files, with their right text."""
    pages = {page: page.read_text("utf-8") for page in (*root.glob("README.md"), *root.glob("docs/*.md"))}
    fresh = {
        page: _PLACE.sub(lambda m: m[1] + TABLES[m[2]](root / "metrics") + m[3], text)
        for page, text in pages.items()
    }
    return {page: text for page, text in fresh.items() if text != pages[page]}


def refresh(root: Path) -> list[Path]:
    pages = outdated(root)
    for page, text in pages.items():
        write_bytes(page, text.encode())
    return list(pages)
