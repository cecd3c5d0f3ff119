"""The `fdrd` command. Each subcommand imports what it needs when it runs, so help is instant."""

import atexit
import gc
import signal
import sys

import typer

from fdrd.cli import collection, project, recognise, serve, study
from fdrd.core.errors import reported

app = typer.Typer(
    help="Recognise a face across modalities, from a caricature to a photo and back.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.add_typer(serve.app)
app.add_typer(recognise.app)
app.add_typer(collection.app, name="collection")
app.add_typer(project.app)
app.add_typer(study.app)


def main() -> None:
    atexit.register(gc.freeze)  # or the libraries are searched for garbage, for a tenth of a second
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a batch keeps what it has done
    with reported(status=2):
        app()
