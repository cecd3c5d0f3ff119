"""Training the generator on the people who have both modalities."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from fdrd.core.errors import UserError
from fdrd.losses.distributions import binary_loss, held, kl_to_standard_normal
from fdrd.methods.dvg.autoencoder import DualAutoencoder, discriminator
from fdrd.methods.dvg.identity_network import IdentityNetwork, crop_blocks, identity_features, shrunk
from fdrd.methods.dvg.pairing import any_photo, likest_photo
from fdrd.methods.dvg.params import GeneratorParams
from fdrd.methods.dvg.translator import Translator, TranslatorParams
from fdrd.protocols.folds import Fold
from fdrd.training.batches import Batch, seed_of, take
from fdrd.training.data import TrainingData
from fdrd.training.loop import Objective, Plan, Trainer

IDENTITY_TERMS = ("identity_pair", "identity_reconstruction", "diversity")


class Generation(Objective):
    """A batch's inputs are pairs."""

    def __init__(self, params: GeneratorParams, recogniser: nn.Module) -> None:
        super().__init__()
        self.params, self.recogniser = params, recogniser
        self.autoencoder, self.discriminator = DualAutoencoder(params), discriminator(params.width)

    def kind_of_step(self, batch: Batch) -> bool:
        return batch.progress < self.params.warm_up

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        pairs, weights, judged = batch.inputs, self.params.weights, self.params.judged
        mean, log_variance = self.autoencoder.encode(pairs)
        deviation = (log_variance / 2).exp()
        codes = (mean + deviation * torch.randn_like(mean)).flatten(1)
        noise = torch.randn_like(mean[:judged, 0])
        made = self.autoencoder.decoder(torch.cat([codes, noise.repeat(1, 2)]))
        restored, new = made.split([len(pairs), judged])
        terms = {
            "reconstruction": (restored - pairs).square().sum((1, 2, 3)).mean() / 2,
            "kl": kl_to_standard_normal(mean, log_variance),
            "alignment": (mean.diff(dim=1).square() + deviation.diff(dim=1).square()).sum(2).mean() / 2,
        }
        if batch.progress < self.params.warm_up:  # on blurs, these terms make every sample one face
            terms |= dict.fromkeys(IDENTITY_TERMS, 0 * terms["kl"])
        elif any(getattr(weights, name) for name in IDENTITY_TERMS):
            features = self.recogniser(torch.cat([*restored[:judged].chunk(2, 1), new[:, 3:]])).unflatten(
                0, (3, -1)
            )
            originals = self.recogniser(torch.cat(pairs[:judged].chunk(2, 1))).unflatten(0, (2, -1))
            apart = (features[2] - features[2].roll(1, 0)).square().sum(1)
            terms |= {
                "identity_pair": (features[0] - features[1]).square().sum(1).mean(),
                "identity_reconstruction": (features[:2] - originals).square().sum((0, 2)).mean(),
                "diversity": -(apart / (noise - noise.roll(1, 0)).abs().mean(1)).mean(),
            }
        if weights.adversarial:
            terms["adversarial"] = binary_loss(held(self.discriminator, made), 1)
        terms = {name: weight * term for name, term in terms.items() if (weight := getattr(weights, name))}
        if weights.adversarial:
            real, fake = self.discriminator(pairs), self.discriminator(made.detach())
            terms["discriminator"] = binary_loss(real, 1) + binary_loss(fake, 0)
        return terms


def generator_trainer(
    data: TrainingData, fold: Fold, all_params: dict[str, Any], fused: bool = True
) -> Trainer:
    """Of the paper's autoencoder, or of a translator if there are photos of new people."""
    seed = all_params["train"]["seed"]
    rows, labels = fold.training_rows(data.manifest), fold.training_labels(data.manifest)
    photo, device = data.manifest.modality[rows] == 1, data.device
    if len(np.intersect1d(labels[photo], labels[~photo])) < 2:
        raise UserError(
            f"DVG learns from people who train in both modalities, and {fold.name} has fewer than two. "
            "Set split.protocol to paired, or use FDRD, which needs no pairs."
        )
    name, (firsts, partners) = f"generator {fold.name}", any_photo(labels, photo)
    objective: Translator | Generation
    if all_params["dvg_photos"]["count"]:
        torch.manual_seed(seed_of(seed, name))
        objective, size = Translator(TranslatorParams.parse(all_params)), data.size
    else:
        recogniser = IdentityNetwork(data.backbone, data.size, device.dtype, fused).to(device.place)
        torch.manual_seed(seed_of(seed, name))  # only now, as opening the backbone draws random numbers
        objective = Generation(GeneratorParams.parse(all_params), recogniser)
        size = objective.params.size
        if most := objective.params.pairs_a_person:
            features = identity_features(recogniser, crop_blocks(data, rows), size, device)
            firsts, partners = likest_photo(labels, photo, features, most)
    params = objective.params
    plan = Plan.of_steps(name, seed, params.steps, params.lr)

    def batch(step: int, shard: int) -> Batch:
        chosen = firsts[take(len(firsts), step * params.batch, params.batch, seed_of(seed, plan.name))]
        samples = np.column_stack([chosen, partners(chosen)])
        pixels = device.put(torch.from_numpy(data.crops.rows[rows[samples.ravel()]]))
        pairs = shrunk(pixels, size).reshape(len(samples), 6, size, size)
        return Batch(
            pairs.contiguous(memory_format=torch.channels_last),
            device.put(torch.from_numpy(samples)),
            progress=step / params.steps,
        )

    return Trainer(objective, batch, plan, device)
