"""Fetch, verify, clean and index a data set."""

from fdrd.core import layout
from fdrd.core.files import write_json
from fdrd.core.packed import pack
from fdrd.core.progress import say
from fdrd.core.stage import Stage, run
from fdrd.datasets.cleaning import clean
from fdrd.datasets.sources import TERMS, DataParams, list_pictures


def download(stage: Stage) -> None:
    params = DataParams.parse(stage.params)
    listing = list_pictures(params, stage.scratch)
    manifest = clean(listing, params.name, params.photos)
    pack((listing.root / path for path in manifest.paths), stage.out(layout.PICTURES))
    manifest.save(stage.out(layout.LABELS))
    write_json(stage.out(layout.LABELS) / "cleaned.json", listing.cleaned)

    pictures = {name: int((manifest.modality == m).sum()) for m, name in enumerate(manifest.modalities)}
    cleaned = {what: len(files) for what, files in sorted(listing.cleaned.items())}
    counts = {"people": len(manifest.people), "pictures": pictures, "cleaned": cleaned}
    write_json(stage.out(layout.METRICS / "data.json"), {"dataset": params.name, **counts})
    write_json(stage.out(layout.LABELS) / "about.json", {"terms": TERMS[params.name]})
    for problem in listing.cleaned.get("unreadable", []):
        say(f"left out {problem}")
    say(
        f"{params.name}: {len(manifest.people)} people; "
        + ", ".join(f"{n} {name}" for name, n in pictures.items())
    )
    for what, count in cleaned.items():
        say(f"  {what.replace('_', ' ')}: {count} (listed in {layout.LABELS / 'cleaned.json'})")


if __name__ == "__main__":
    run("download", download)
