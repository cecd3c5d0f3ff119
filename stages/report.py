"""One page about the run and the rows beside it, with its tables and charts as files."""

from fdrd.core import layout
from fdrd.core.progress import say
from fdrd.core.stage import Stage, run
from fdrd.reporting.report import write_report


def report(stage: Stage) -> None:
    write_report(stage.out(layout.REPORT), stage.params)
    say(f"open {layout.REPORT / 'index.html'}")


if __name__ == "__main__":
    run("report", report)
