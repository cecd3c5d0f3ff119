"""What the `views` stage measured of FDRD's training, as a table and charts."""

from fdrd.evaluation.rounds import NOT_MEASURED
from fdrd.reporting.charts import curves
from fdrd.reporting.comparing import arrow
from fdrd.reporting.formats import Table

MEASURES = {
    "person_in_identity_feature": "person found in the identity feature",
    "person_in_modality_feature": "person found in the modality feature",
    "person_by_chance": "person found by chance",
    "modality_in_identity_feature": "modality found in the identity feature",
    "modality_in_modality_feature": "modality found in the modality feature",
    "covered_by_cvae_samples": "real modality features with a CVAE sample nearby",
    "covered_by_other_real_features": "the same, with real ones in place of the samples",
    "variance_in_cvae_samples": "the samples' variance, against the real features'",
    "swapped_map_has_new_modality": "swapped maps taken for their new modality",
    "its_last_map_has_new_modality": "the same, at the end of the backbone",
    "swapped_map_keeps_person": "swapped maps that keep their person",
}


def decomposition_table(columns: dict[str, dict[str, float]]) -> Table:
    rows = [
        [label, *(str(figures.get(name, NOT_MEASURED)) for figures in columns.values())]
        for name, label in MEASURES.items()
    ]
    return Table(["measure", *columns], rows)


def learning_charts(rounds: dict[str, dict[str, dict[str, float]]]) -> dict[str, bytes]:
    """From round -> epoch -> direction -> Rank-1."""
    if not rounds:
        return {}
    first = next(iter(rounds.values()))
    return {
        f"learning-{number}": curves(
            arrow(way),
            {name: [figures[way] for figures in curve.values()] for name, curve in rounds.items()},
            list(map(int, first)),
            xlabel="epoch",
            ylabel="Rank-1, %",
        )
        for number, way in enumerate(first["0"], 1)
    }
