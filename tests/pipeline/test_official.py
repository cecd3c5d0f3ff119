"""A data set's own lists, through the pipeline."""

from PIL import Image

from fdrd.datasets.demo import draw
from tests.datasets.fixtures import write_lines

STYLES = {"NIR": "caricature", "VIS": "photo"}
LISTS = {  # modality, people, pictures of each
    "nir_train": ("NIR", range(8), 3),
    "vis_train": ("VIS", range(8), 3),
    "nir_probe": ("NIR", range(8, 15), 3),
    "vis_gallery": ("VIS", range(8, 15), 1),
}


def test_dvg_scores_the_listed_probes_in_the_listed_direction_only(project, tmp_path):
    for kind, (modality, people, count) in LISTS.items():
        names = {f"s1/{modality}/{p:05}/{n:03}.bmp": (p, n) for p in people for n in range(count)}
        for name, (person, number) in names.items():
            (file := tmp_path / "set" / name).parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(draw(person, STYLES[modality], number)).save(file)
        for fold in ("dev", *range(1, 11)):
            write_lines(tmp_path / f"set/protocols/{kind}_{fold}.txt", ([name] for name in names))
    chosen = {"data.name": "casia-nir-vis", "data.source": tmp_path / "set", "split.official": "view2"}
    short = {"split.only": [10], "dvg_generator.steps": 4, "dvg_sample.pairs": 20, "dvg_train.steps": 2}
    project.set(chosen | short, "dvg")
    project.repro("evaluate", "dvg_measure")
    project.run("fdrd", "save", "dvg")

    result = project.json("metrics/results/casia-nir-vis/dvg.json")
    assert list(result["per_round"]) == ["round-10"]
    scored = result["per_round"]["round-10"]["model"]["nir_to_vis"]
    assert sum(int(scored[f"{side}_dev_half"].split("/")[1]) for side in ("inside", "outside")) == 21
    assert scored["rank1"] > 50  # chance is 14
    assert result["vis_to_nir"]["rank1"] == "not measured"
