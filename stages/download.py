"""Fetch, verify, clean and index a data set."""

from dataclasses import asdict

from fdrd.core import layout
from fdrd.core.files import write_json
from fdrd.core.packed import pack
from fdrd.core.progress import say
from fdrd.core.stage import Stage, run
from fdrd.datasets.request import DataParams
from fdrd.datasets.sources import load_data


def download(stage: Stage) -> None:
    data = load_data(DataParams.parse(stage.params), stage.scratch)
    manifest, listing = data.manifest, data.listing
    pack((file.read_bytes() for file in data.files), stage.out(layout.PICTURES))
    manifest.save(stage.out(layout.LABELS))
    write_json(stage.out(layout.LABELS) / "cleaned.json", listing.cleaned)
    write_json(
        stage.out(layout.LABELS) / "faces.json", {path: asdict(x) for path, x in listing.faces.items()}
    )
    official = {name: list(map(vars, rounds)) for name, rounds in listing.official.items()}
    write_json(stage.out(layout.LABELS) / "protocols.json", {"official": official, "tested": data.tested})

    pictures = {name: int((manifest.modality == m).sum()) for m, name in enumerate(manifest.modalities)}
    cleaned = {what: len(files) for what, files in sorted(listing.cleaned.items())}
    counts = {"people": len(manifest.people), "pictures": pictures, "cleaned": cleaned}
    write_json(stage.out(layout.METRICS / "data.json"), {"dataset": manifest.dataset, **counts})
    write_json(stage.out(layout.LABELS) / "about.json", {"terms": data.terms})
    for problem in listing.cleaned.get("unreadable", []):
        say(f"left out {problem}")
    say(
        f"{manifest.dataset}: {len(manifest.people)} people; "
        + ", ".join(f"{n} {name}" for name, n in pictures.items())
    )
    for what, count in cleaned.items():
        say(f"  {what.replace('_', ' ')}: {count} (listed in {layout.LABELS / 'cleaned.json'})")


if __name__ == "__main__":
    run("download", download)
