"""Where the stages keep their outputs. dvc.yaml names the same paths."""

from pathlib import Path

CHECKED = Path("data/checked.json")
PICTURES = Path("data/pictures")
LABELS = Path("data/labels")
CROPS = Path("data/crops")
FACES = Path("data/faces")
ROUNDS = Path("data/rounds.json")
FINAL_FOLD = Path("data/final_fold.json")
UNTUNED = Path("data/untuned")
TRUNK = Path("data/trunk.npy")
BASELINES = Path("data/baselines.json")
FEATURES = Path("data/features")
SCORES = Path("data/scores.json")
SCORED = Path("data/scored")
VIEWS = Path("data/views")
GENERATED = Path("data/generated")
REPORT = Path("data/report")
DETECTOR = Path("models/detector")
BACKBONE = Path("models/backbone.safetensors")
EXPERTS = Path("models/experts")
RIVAL = Path("models/rival")
STAGE1 = Path("models/stage1")
STAGE2 = Path("models/stage2")
GENERATOR = Path("models/dvg_generator")
RECOGNISER = Path("models/dvg_recogniser")
FINAL_WEIGHTS = Path("models/final_weights")
BUNDLE = Path("models/final")
METRICS = Path("metrics")
SUMMARY = METRICS / "summary.json"
RESULTS = METRICS / "results"
VARIANTS = Path("presets/variants")
