"""The closed form: no gradient step. The model is the untuned experts and their adapter."""

from fdrd.model.network import Untuned
from fdrd.training.rival import Rival, RivalSettings


class ClosedForm(Rival):
    class Settings(RivalSettings):
        lr: float = 0

    network_type = Untuned


METHOD = ClosedForm
