"""Commands for a DVC project."""

from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def preset(
    names: Annotated[list[str] | None, typer.Argument(help="Presets to apply. With none, list them.")] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", "-S", metavar="KEY=VALUE", help="Then set a param.")
    ] = None,
) -> None:
    """Rewrite params.yaml from presets, and print what changed."""
    from fdrd.project import presets

    if not names and not settings:
        for name, description in presets.available().items():
            print(f"{name:8} {description}")
        return
    changed = presets.apply(names or [], settings or [])
    for key, (old, new) in changed.items():
        print(f"{key}: {old} -> {new}")
    if not changed:
        print("nothing changed")
