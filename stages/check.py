"""Refuse params that cannot work, and paths that could be lost, before any other stage runs."""

from fdrd.checking.params import param_faults
from fdrd.checking.paths import path_faults
from fdrd.core import layout
from fdrd.core.files import write_json
from fdrd.core.params import BadParams
from fdrd.core.stage import Stage, run
from fdrd.inference.models import keep_if_of_an_earlier_release


def check(stage: Stage) -> None:
    if faults := [*path_faults(stage.params), *param_faults(stage.params)]:
        raise BadParams(faults)
    keep_if_of_an_earlier_release(layout.BUNDLE)  # galleries may need it, and it is about to be replaced
    write_json(stage.out(layout.CHECKED), {"paths": "checked"})


if __name__ == "__main__":
    run("check", check)
