"""The detector that a bundle gets."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from fdrd.alignment.aligner import DETECTOR_FILE, Alignment, open_detector
from fdrd.alignment.install import FOR_BUNDLES
from fdrd.core.files import read_json


def copy_for_bundle(installed: Path, bundle: Path) -> Alignment:
    settings = read_json(installed / "alignment.json")
    for name in (FOR_BUNDLES, DETECTOR_FILE):
        if (installed / name).exists():
            _join_heads((model := onnx.load(installed / name)).graph)
            onnx.save(model, bundle / DETECTOR_FILE)
            return Alignment(**settings | {"detector": open_detector(bundle / DETECTOR_FILE).name})
    return Alignment(**settings)


def _join_heads(graph: onnx.GraphProto) -> None:
    """The layers for scores, boxes and landmarks become one, which gives the same numbers sooner.

    ONNX Runtime computes channels in blocks of 8 or 16, so a layer of 2 costs as much as a full block.
    """
    stored = {x.name: x for x in graph.initializer}
    alike = defaultdict(list)
    for node in graph.node:
        if node.op_type == "Conv" and len(node.input) == 3 and stored.keys() >= set(node.input[1:]):
            settings = {x.name: helper.get_attribute_value(x) for x in node.attribute}
            if settings.get("group", 1) == 1:
                alike[node.input[0], str(settings), *stored[node.input[1]].dims[1:]].append(node)
    for heads in alike.values():
        if len(heads) == 1 or all(stored[x.input[1]].dims[0] % 8 == 0 for x in heads):
            continue
        first, name = heads[0], f"{heads[0].output[0]}/joined"
        weights, biases = ([numpy_helper.to_array(stored[x.input[n]]) for x in heads] for n in (1, 2))
        inputs = [_store(graph, f"{name}/{n}", np.concatenate(x)) for n, x in enumerate((weights, biases))]
        nodes = [helper.make_node("Conv", [first.input[0], *inputs], [name])]
        nodes[0].attribute.extend(first.attribute)
        for head, end, bias in zip(heads, np.cumsum(list(map(len, biases))), biases, strict=True):
            (output,) = head.output
            channels = _store(graph, f"{output}/channels", np.arange(end - len(bias), end))
            nodes.append(helper.make_node("Gather", [name, channels], [output], axis=1))
        place = list(graph.node).index(first)
        for head in heads:
            graph.node.remove(head)
        for node in reversed(nodes):
            graph.node.insert(place, node)


def _store(graph: onnx.GraphProto, name: str, array: np.ndarray) -> str:
    graph.initializer.append(numpy_helper.from_array(array, name))
    return name
