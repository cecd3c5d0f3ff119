"""A whole recogniser as one module: crops in, final features out, post-processing included."""

import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fdrd.core.manifest import Rows
from fdrd.evaluation.vectors import Floats
from fdrd.evaluation.whitening import PostProcessing, Whitening, group_means, within_whitener
from fdrd.networks.backbone import normalise, pool


class _Whiten(nn.Module):
    means: Tensor
    matrix: Tensor

    def __init__(self, weight: float, whitening: Whitening) -> None:
        super().__init__()
        matrix = np.eye(whitening.means.shape[1]) if whitening.matrix is None else whitening.matrix
        self.weight = weight
        self.register_buffer("means", torch.tensor(whitening.means, dtype=torch.float32))
        self.register_buffer("matrix", torch.tensor(matrix, dtype=torch.float32))

    def forward(self, features: Tensor, modality: Tensor) -> Tensor:
        centred = functional.normalize(features) - self.means[modality]
        return self.weight * functional.normalize(centred @ self.matrix)


class Embedder(nn.Module):
    def __init__(
        self, blocks: nn.Sequential, owner: nn.Module, head: Callable[[Tensor, Tensor], Tensor], mirror: bool
    ) -> None:
        """`head` takes maps and modalities, and uses the weights of `owner`."""
        super().__init__()
        self.blocks, self.owner, self.head, self.views = blocks, owner, head, 2 if mirror else 1
        self.discriminant: nn.Linear | None = None
        self.post, self.detail_blocks = nn.ModuleList(), 0
        self.narrow: nn.Module = nn.Identity()

    def fit_discriminant(self, pooled: Floats, modality: Rows) -> Callable[[Floats], Rows]:
        """Fisher's, on the backbone's pooled maps. Returns what it makes of other pooled maps."""
        means, whitener = group_means(pooled, modality), within_whitener(pooled, modality, shrinkage=0.1)
        weight = whitener @ (whitener.T @ (means[1] - means[0]))
        bias = -weight @ means.mean(axis=0)
        self.discriminant = nn.Linear(len(weight), 1)
        self.discriminant.load_state_dict(
            {"weight": torch.tensor(weight[None]), "bias": torch.tensor([bias])}
        )
        return lambda others: (others @ weight + bias > 0).astype(np.int64)

    def post_process(self, post: PostProcessing, detail_blocks: int) -> None:
        self.post, self.detail_blocks = nn.ModuleList(_Whiten(*part) for part in post.parts), detail_blocks
        if post.directions is not None:
            self.narrow = nn.Linear(len(post.directions), post.directions.shape[1], bias=False)
            self.narrow.load_state_dict({"weight": torch.tensor(post.directions.T)})

    def forward(self, crops: Tensor, modality: Tensor) -> tuple[Tensor, Tensor]:
        def merged(features: Tensor) -> Tensor:
            return features.reshape(self.views, -1, features.shape[1]).mean(0)

        pictures = normalise(crops)
        pictures = torch.cat([pictures, pictures.flip(3)]) if self.views == 2 else pictures
        detail = self.blocks[: self.detail_blocks](pictures)
        maps = self.blocks[self.detail_blocks :](detail)
        if self.discriminant is None:
            modality = modality * 0
        else:
            told = (self.discriminant(merged(pool(maps)))[:, 0] > 0).long()
            modality = torch.where(modality < 0, told, modality)
        features = merged(self.head(maps, modality.repeat(self.views)))
        if len(self.post):
            parts = zip(self.post, (features, merged(pool(detail))), strict=False)
            features = torch.cat([whiten(part, modality) for whiten, part in parts], 1)
        return functional.normalize(self.narrow(features)), modality


def export_onnx(embedder: Embedder, size: int, path: Path) -> None:
    inputs, outputs = ["crops", "modality"], ["features", "modality_used"]
    example = torch.zeros(3, size, size, 3, dtype=torch.uint8), torch.tensor([-1, 0, 0])
    # The tracing exporter is deprecated, but writes no local paths.
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            embedder.cpu().eval(),
            example,
            path,
            dynamo=False,
            input_names=inputs,
            output_names=outputs,
            dynamic_axes={name: {0: "batch"} for name in inputs + outputs},
            opset_version=18,
        )
