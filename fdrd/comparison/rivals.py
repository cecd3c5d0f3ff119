"""Training a rival method on FDRD's terms."""

from pathlib import Path
from typing import Any

from fdrd.core import plugins
from fdrd.core.params import lookup
from fdrd.evaluation.scorer import Scorer
from fdrd.evaluation.vectors import Floats
from fdrd.protocols.folds import Fold
from fdrd.training.augment import AugmentParams
from fdrd.training.loop import Trainer
from fdrd.training.network import NetworkParams
from fdrd.training.rival import Rival
from fdrd.training.saving import Log
from fdrd.training.study import Study, TrainParams


def rival_named(name: str) -> type[Rival]:
    method: type[Rival] = plugins.load("fdrd.methods.rivals", name, "compare.methods").METHOD
    return method


def rival_trainer(name: str, params: dict[str, Any], study: Study, fold: Fold) -> Trainer:
    kind, train = rival_named(name), TrainParams.parse(params)
    settings = kind.Settings.parse(params, f"rivals.{name}")
    model = NetworkParams.parse({"model": {key: params["model"][key] for key in NetworkParams.model_fields}})
    task = study.task(fold, model.width, params["loss"]["within_modality"], train)
    network = kind.network_type(study.backbone, study.size, model, study.cached)
    method = kind(network, task, settings, lookup(params, "loss.weights.distillation"))
    plan = study.plan(
        "rival", fold, train, params["stage1"]["epochs"] + params["stage2"]["epochs"], settings.lr
    )
    return Trainer(
        method,
        study.batches(method, fold, plan, train.batch, AugmentParams.parse(params)),
        plan,
        study.device,
    )


def trained_parts(trainer: Trainer, study: Study, scorer: Scorer, scratch: Path, log: Log) -> list[Floats]:
    trainer.fit(checkpoint := trainer.plan.checkpoint(scratch), log)
    views = study.embed_all(trainer.method.get_submodule("network"), 1 + scorer.post.mirror)  # type: ignore[arg-type]
    checkpoint.unlink(missing_ok=True)
    return scorer.parts(views)
