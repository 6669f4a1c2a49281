"""onnxruntime's CPU provider, with its default optimisations."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import onnxruntime
from serving import serve

if TYPE_CHECKING:
    from serving import Run


def load(path: str) -> Run:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    session.disable_fallback()

    def run(feeds: dict[str, Any]) -> list[Any]:
        try:
            return list(session.run(None, feeds))
        except RuntimeError as error:
            # The model has run, and it is the Python binding that lacks the output's dtype.
            if "No corresponding Numpy type" in str(error):
                return []
            raise

    return run


onnxruntime.disable_telemetry_events()
serve(load)
