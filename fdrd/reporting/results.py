"""Result files: a run's scores with all that is needed to repeat it, and no local path."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from fdrd.core import layout
from fdrd.core.errors import UserError
from fdrd.core.files import digest, read_json, write_json
from fdrd.core.graph import Declaration, upstream
from fdrd.core.manifest import Manifest
from fdrd.core.names import in_dev_half, letters, letters_and_digits
from fdrd.core.outputs import Kind, claim
from fdrd.core.params import AUTO, PATH_PARAMS, flatten, read_params
from fdrd.core.stage import read_timing
from fdrd.core.weights_used import weights_used
from fdrd.evaluation.rounds import FIGURES, summarise_rows
from fdrd.evaluation.statistics import paired_difference

FORMAT = 1
SAME_STUDY = ("params", "code", "data", "weights")
COUNTED = (*FIGURES, "probes")
# Other measurements of a run, and their keys in its result file
BESIDES = {
    layout.METRICS / "final.json": "final_model",
    layout.METRICS / "generator.json": "generator",
    layout.METRICS / "training.json": "training",
}

_timing = cache(read_timing)  # it hashes a stage's inputs, and rows share most of their stages

RESULT = Kind("a result file", lambda file: "per_round" in read_json(file), streams=False, private=False)
Groups = dict[str, Callable[[str], bool]]


def save_result(
    name: str,
    target: str,
    lock: dict[str, Any],
    name_lists: dict[str, Path],
    replace: bool,
    extras: dict[str, Any],
) -> Path:
    """Write what the stage `target` scored, or add its rounds to those of the same study.

    `extras` are other measurements of the same run, such as the final model's.
    """
    if not re.fullmatch(r"\w[\w.+-]*", name):
        raise UserError(f"a result's name takes letters, digits and . _ + -, unlike {name!r}.")
    stages = upstream(target)
    manifest, scores = Manifest.load(layout.LABELS), read_json(Declaration.read(target).outs[0])
    if not scores["rounds"]:
        raise UserError(
            "accuracy was not measured, since too few people have both modalities. There is no result."
        )
    path = layout.RESULTS / manifest.dataset / f"{name}.json"
    claim([(path, RESULT)], name_lists.values())
    study, groups = _study(manifest, stages, lock, scores), _groups(name_lists, manifest)
    rounds = {fold: _kept(rows, groups) for fold, rows in scores["rounds"].items()}
    parts = [{"rounds": list(rounds), **_provenance(stages)}]
    extras, splits = {"final_model": None} | extras, scores.get("splits", {})
    if path.exists() and path.stat().st_size and not replace:
        earlier = read_json(path)
        extras["final_model"] = extras["final_model"] or earlier["final_model"]
        splits = earlier.get("splits", {}) | splits
        ours, theirs = (flatten({key: x.get(key) for key in SAME_STUDY}) for x in (study, earlier))
        if differing := sorted(
            key for key in ours.keys() | theirs.keys() if ours.get(key) != theirs.get(key)
        ):
            raise UserError(
                f"{path} is of another study: it differs in {', '.join(differing[:5])}. "
                "Choose another name, or pass --replace."
            )
        left = [
            part | {"rounds": [r for r in part["rounds"] if r not in rounds]} for part in earlier["parts"]
        ]
        parts = [part for part in left if part["rounds"]] + parts
        rounds = dict(sorted((earlier["per_round"] | rounds).items()))
    head = {"format_version": FORMAT, "dataset": manifest.dataset, "run": name}
    counts = {
        "counts": read_json(layout.METRICS / "data.json"),
        "alignment": read_json(layout.METRICS / "align.json"),
    }
    write_json(
        path,
        head
        | _summary(rounds, scores["directions"])
        | study
        | counts
        | extras
        | {"splits": splits, "parts": parts, "per_round": rounds},
    )
    if study["params"]["data.subset"] == "all":
        _save_splits(manifest.dataset, study["params"])
    return path


def _study(
    manifest: Manifest, stages: list[Declaration], lock: dict[str, Any], scores: dict[str, Any]
) -> dict[str, Any]:
    params = {key: value for stage in stages for key, value in flatten(stage.params).items()}
    params |= scores.get("changes", {})
    del params["split.only"]
    params |= {key: "a local path" for key in PATH_PARAMS if params.get(key, AUTO) != AUTO}
    params = flatten({"method": read_params()["method"]}) | params
    deps = (dep for stage in stages for dep in lock[stage.name]["deps"])
    code = {dep["path"]: dep["md5"] for dep in deps if dep["path"].startswith(("fdrd/", "stages/"))}
    return {
        "params": params,
        "code": digest(code),
        "data": digest(manifest.digests, manifest.identities, manifest.modality.tolist()),
        "weights": scores.get("weights") or weights_used(read_params()),
    }


def _provenance(stages: list[Declaration]) -> dict[str, Any]:
    """A stage that was run in another clone, and pulled, has no record here.

    The hardware is the longest stage's. The commit is the last one's, as earlier ones may predate a change.
    """
    timings = {stage.name: _timing(stage.name) for stage in stages}
    known = [timing for timing in timings.values() if timing]
    longest = max(known, key=lambda timing: timing["seconds"], default={})
    whole = len(known) == len(timings) and not any(timing["resumed"] for timing in known)
    return {
        "commit": (timings[stages[-1].name] or {}).get("commit", "not recorded"),
        "hardware": longest.get("hardware", "not recorded"),
        "wall_seconds": round(sum(timing["seconds"] for timing in known)) if whole else "not measured",
        "stages": timings,
    }


def _groups(name_lists: dict[str, Path], manifest: Manifest) -> Groups:
    """A list may number its lines, so a name without digits matches one with any."""
    groups: Groups = {"dev_half": in_dev_half}
    for label, file in name_lists.items():
        try:
            lines = file.read_text("utf-8-sig").splitlines()
        except UnicodeDecodeError:
            raise UserError(f"{file} is not UTF-8 text. Save it as that.") from None
        keys = {key(line) for line in lines for key in (letters, letters_and_digits)} - {""}
        members = {name for name in manifest.people if letters_and_digits(name) in keys}
        if not members:
            raise UserError(
                f"{file} names nobody in this data set, whose names are like {manifest.people[0]}."
            )
        groups[label] = members.__contains__
    return groups


def _kept(rows: dict[str, Any], groups: Groups) -> dict[str, Any]:
    """A round's figures, with its hits and probes inside and outside each group in place of names."""

    def counts(hits: dict[str, list[int]], belongs: Callable[[str], bool], inside: bool) -> str:
        chosen = [pair for name, pair in hits.items() if belongs(name) == inside]
        return f"{sum(right for right, _ in chosen)}/{sum(probes for _, probes in chosen)}"

    return {
        row: {
            way: {figure: round(scores[figure], 4) for figure in COUNTED if figure in scores}
            | {
                f"{side}_{label}": counts(scores["hits"], belongs, side == "inside")
                for label, belongs in groups.items()
                for side in ("inside", "outside")
            }
            for way, scores in ways.items()
        }
        for row, ways in rows.items()
    }


def _summary(rounds: dict[str, Any], directions: list[str]) -> dict[str, Any]:
    summary, names = summarise_rows(rounds, directions), list(next(iter(rounds.values())))
    for way in (way for way in directions if all(way in rows["model"] for rows in rounds.values())):
        rank1 = {row: [rows[row][way]["rank1"] for rows in rounds.values()] for row in names}
        for row in names:
            figures = summary[way] if row == "model" else summary[row][way]
            figures["rank1_rounds"] = rank1[row]
            per_round = [rows[row][way] for rows in rounds.values()]
            for group in (
                key for key in per_round[0] if key not in COUNTED and all(key in x for x in per_round)
            ):
                right, probes = map(
                    sum, zip(*(map(int, x[group].split("/")) for x in per_round), strict=True)
                )
                figures[f"rank1_{group}"] = round(100 * right / probes, 2) if probes else None
        summary[way]["gain_over"] = {row: paired_difference(rank1["model"], rank1[row]) for row in names[1:]}
    return summary


def _save_splits(dataset: str, params: dict[str, Any]) -> None:
    name = f"{dataset}-seed{params['split.seed']}"
    protocol = {
        key: value for key, value in params.items() if key.startswith("split.") and key != "split.rounds"
    }
    if any(
        value not in ("unpaired", "none", "people", 0)
        for key, value in protocol.items()
        if key != "split.seed"
    ):
        name += f"-{digest(protocol)[:6]}"
    path = layout.METRICS / "splits" / f"{name}.json"
    folds = {
        fold["name"]: fold for fold in (read_json(path) if path.exists() else []) + read_json(layout.ROUNDS)
    }
    write_json(path, [folds[name] for name in sorted(folds)])
