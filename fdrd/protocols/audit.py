"""The check that no probe can reach the training of its own fold."""

from fdrd.core.errors import UserError
from fdrd.core.manifest import Manifest
from fdrd.protocols.folds import Fold


def audit(fold: Fold, manifest: Manifest) -> None:
    """Compare by content, so that a copy under another name or label is caught too."""
    training = {manifest.digests[row]: row for row in fold.training_rows(manifest).tolist()}
    for trial in fold.trials(manifest):
        gallery = {manifest.digests[row]: row for row in trial.gallery.tolist()}
        for probe in trial.probes.tolist():
            for role, seen in (("trains", training), ("is in its gallery", gallery)):
                if (twin := seen.get(manifest.digests[probe])) is not None:
                    raise UserError(
                        f"{fold.name} leaks: the probe {manifest.paths[probe]} has the same bytes as "
                        f"{manifest.paths[twin]}, which {role}. Remove one of them from the data."
                    )
    if isinstance(fold.pairs, list):
        for row in manifest.rows_at(path for pair in fold.pairs for path in pair).tolist():
            if manifest.digests[row] in training:
                raise UserError(
                    f"{fold.name} leaks: {manifest.paths[row]} is in a test pair, and it or a copy of it "
                    "trains. Check the protocol's files."
                )


def audit_people(fold: Fold) -> None:
    """For protocols in which those who are tested must be strangers to the training."""
    tested, trained = (
        {name for names in side.values() for name in names} for side in (fold.probe, fold.train)
    )
    if both := sorted(tested & trained):
        raise UserError(
            f"{fold.name} leaks: {both[0]} both trains and is tested. Check the protocol's files."
        )
