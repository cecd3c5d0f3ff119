"""Fetch and check one frozen expert, and record its source, hash, crop and terms."""

from fdrd.core import layout
from fdrd.core.files import write_json
from fdrd.core.stage import Stage, run
from fdrd.networks.joined import ExpertsParams


def expert(stage: Stage) -> None:
    params = ExpertsParams.parse({"experts": stage.params["experts"] | {"joined": [stage.item]}})
    write_json(stage.out(layout.EXPERTS / f"{stage.item}.json"), params.record(stage.item))


if __name__ == "__main__":
    run("expert", expert)
