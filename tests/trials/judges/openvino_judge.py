"""OpenVINO: `read_model`, then `compile_model` for the CPU."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import openvino
from serving import serve

if TYPE_CHECKING:
    from serving import Run

core = openvino.Core()


def load(path: str) -> Run:
    # The default precision depends on the processor.
    settings = {"INFERENCE_NUM_THREADS": 1, "INFERENCE_PRECISION_HINT": "f32"}
    model = core.compile_model(core.read_model(path), "CPU", settings)

    def run(feeds: dict[str, Any]) -> list[Any]:
        # It drops the inputs that it does not read.
        read = {name for port in model.inputs for name in port.get_names()}
        arrays = {
            name: x.astype(str) if x.dtype == object else x for name, x in feeds.items() if name in read
        }
        return list(model(arrays).to_tuple())

    return run


serve(load)
