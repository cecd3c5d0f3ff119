"""Every fault in the params at once: in each section, between sections, and in each row of a comparison."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any

import torch

from fdrd.alignment.install import AlignParams
from fdrd.bundling.ready_fit import ReadyParams
from fdrd.bundling.trained import BundleParams
from fdrd.comparison.variants import changes_of
from fdrd.core import layout, plugins
from fdrd.core.errors import UserError
from fdrd.core.graph import Declaration
from fdrd.core.params import AUTO, BadParams, Params, UserPath, assigned, lookup
from fdrd.datasets.request import DataParams
from fdrd.evaluation.rounds import EvaluateParams
from fdrd.methods.dvg.params import GeneratorParams
from fdrd.methods.dvg.photos import PhotosParams
from fdrd.methods.dvg.recogniser import RecogniserParams
from fdrd.methods.dvg.sampling import SampleParams
from fdrd.methods.dvg.translator import TranslatorParams
from fdrd.methods.fdrd.params import LossParams, ModelParams, PhaseParams
from fdrd.model.adapter import PostParams
from fdrd.networks.backbone import Backbone
from fdrd.networks.joined import ExpertsParams
from fdrd.networks.weights import backbone_type
from fdrd.pretraining.params import PretrainParams
from fdrd.protocols.drawn import SplitParams
from fdrd.training.augment import AugmentParams
from fdrd.training.data import TrunkParams
from fdrd.training.rival import rival_named
from fdrd.training.task import TrainParams


class CompareParams(Params):
    section = "compare"

    methods: list[str]
    variants: list[str]
    external: list[str]
    external_folder: UserPath
    pixel_rounds: int

    def conflicts(self) -> Iterator[str]:
        if self.external and not self.external_folder:
            yield "`external` needs `external_folder`, as `fdrd exchange` wrote it"
        for name in self.external if self.external_folder else []:
            if not Path(self.external_folder or "", name).is_dir():
                yield f"`external` names {name}, but {self.external_folder} has no such folder"


SECTIONS: tuple[type[Params], ...] = (
    DataParams,
    AlignParams,
    SplitParams,
    PretrainParams,
    ExpertsParams,
    TrunkParams,
    ModelParams,
    LossParams,
    AugmentParams,
    TrainParams,
    PostParams,
    EvaluateParams,
    BundleParams,
    ReadyParams,
    CompareParams,
    PhotosParams,
    GeneratorParams,
    TranslatorParams,
    SampleParams,
    RecogniserParams,
)


def param_faults(params: dict[str, Any]) -> list[str]:
    faults = _run_faults(params)
    for name in _listed(params, "compare.methods") + _listed(params, "method.rivals"):
        if rival := _tried(faults, partial(rival_named, name)):
            _tried(faults, partial(rival.Settings.parse, params, f"rivals.{name}"))
    for name in _listed(params, "compare.variants"):
        if not (layout.VARIANTS / f"{name}.yaml").is_file():
            faults.append(f"compare.variants names {name!r}, but there is no {layout.VARIANTS}/{name}.yaml")
        elif changes := _tried(faults, partial(changes_of, name, Declaration.read(f"variant@{name}").params)):
            varied = _run_faults(assigned(params, changes))
            faults += [f"in the variant {name}, {fault}" for fault in varied if fault not in faults]
    return faults


def _run_faults(params: dict[str, Any]) -> list[str]:
    faults: list[str] = []
    for section in SECTIONS:
        _tried(faults, partial(section.parse, params))
    for phase in ("stage1", "stage2"):
        _tried(faults, partial(PhaseParams.parse, params, phase))
    for key in ("data.name", "data.test_name"):
        if (key, name := str(lookup(params, key))) != ("data.test_name", "none"):
            _tried(faults, partial(_data_set, name, key))
    if kind := _tried(faults, partial(backbone_type, str(lookup(params, "pretrain.backbone")))):
        faults += _backbone_faults(params, kind)
    return [*faults, *_expert_faults(params), *_protocol_faults(params)]


def _data_set(name: str, key: str) -> ModuleType:
    return plugins.load("fdrd.datasets.sets", name, key)


@cache
def _blank(name: str) -> Backbone | None:
    with torch.device("meta"):  # its shape, without its weights
        return backbone_type(name).blank()


def _backbone_faults(params: dict[str, Any], kind: type[Backbone]) -> Iterator[str]:
    def number(key: str) -> int | None:
        return value if isinstance(value := lookup(params, key), int) else None

    name, loaded = params["pretrain"]["backbone"], lookup(params, "pretrain.mode") == "load"
    if loaded and lookup(params, "pretrain.weights") == AUTO and not kind.published:
        yield f"no weights are published for {name}, so name a file in pretrain.weights"
    if lookup(params, "trunk.instance_norm") and not kind.stem_blocks:
        yield f"the {name} backbone has no stem with batch norm, so trunk.instance_norm must be 0"
    if not (backbone := _blank(name)):
        if not loaded:
            yield f"the {name} backbone's layers come from its file, so pretrain.mode must be load"
        return
    blocks, channels = len(backbone.blocks), backbone.projection.in_features
    if (size := number("align.size")) and size < backbone.smallest_input:
        yield f"align.size is {size}, but the {name} backbone needs {backbone.smallest_input} or more"
    for key in ("trunk.cached", "model.frozen", "model.split"):
        if (count := number(key)) and count > blocks:
            yield f"{key} is {count}, but the {name} backbone has {blocks} blocks"
    if (width := number("model.width")) and width > channels and lookup(params, "model.closed_form_start"):
        yield f"model.width is {width}, but must not exceed the {name} backbone's {channels} channels"


def _expert_faults(params: dict[str, Any]) -> Iterator[str]:
    joined = _listed(params, "experts.joined")
    for name in joined:
        if name in plugins.names("fdrd.networks.experts") and not lookup(params, f"post.experts.{name}"):
            yield f"experts.joined has {name}, so post.experts needs its weight and shrinkage"
    weights = ["post.weight", *(f"post.experts.{name}.weight" for name in joined)]
    if all(lookup(params, key) == 0 for key in weights):
        yield f"no expert has any weight: raise {' or '.join(weights)}"
    if lookup(params, "trunk.instance_norm") and lookup(params, "ready.fitted_on"):
        yield "ready models use the backbone as it is, so with ready.fitted_on, set trunk.instance_norm to 0"


def _protocol_faults(params: dict[str, Any]) -> Iterator[str]:
    value = partial(lookup, params)
    lists = value("method") if isinstance(value("method"), dict) else {}
    chosen = [(key, name) for key in lists for name in _listed(params, f"method.{key}")]
    if len(chosen) != 1 or chosen[0][0] not in ("rivals", chosen[0][1]):
        yield "`method` must select one method, as `fdrd preset dvg` and each data set's preset do"
    official = value("split.official") != "none"
    if value("method.dvg") and not official and value("split.protocol") == "unpaired":
        yield "DVG learns from people who train in both modalities, so split.protocol must be paired"
    no_photos = value("dvg_photos.source") == AUTO and value("data.name") != "demo"
    if value("method.dvg") and value("dvg_photos.count") and no_photos:
        yield "dvg_photos.count needs a folder of other people's photos in dvg_photos.source"
    if not value("method.fdrd") and value("compare.variants"):
        yield "compare.variants are of FDRD, and cannot run beside another method"
    whole = value("data.subset") == "all" and not value("data.most_pictures")
    if official and not (whole and value("data.test_name") == "none"):
        yield "split.official needs the whole data set: no data.subset, data.most_pictures or data.test_name"


def _listed(params: dict[str, Any], key: str) -> list[str]:
    return list(map(str, names)) if isinstance(names := lookup(params, key), list) else []


def _tried[Result](faults: list[str], attempt: Callable[[], Result]) -> Result | None:
    """The attempt's result, or else its faults are added to the others."""
    try:
        return attempt()
    except BadParams as bad:
        faults += bad.faults
    except UserError as error:
        faults.append(str(error).rstrip("."))
    return None
