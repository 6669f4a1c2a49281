"""Writes the test models of the installed onnx, which its wheel holds only as code.

usage: ./dev newest-onnx tests/e2e/newest_onnx_cases.py FOLDER

NAME.onnx is the model as it is. NAME.bare.onnx states no output types and has its small inputs as constants,
so that the rules alone decide. outputs.json has the dtype and shape of each expected tensor.
"""

import json
import sys
import warnings
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper
from onnx.backend.test.case.node import collect_testcases


def as_tensor(data):
    if isinstance(data, np.ndarray | np.generic):
        return numpy_helper.from_array(np.asarray(data))
    return data if isinstance(data, onnx.TensorProto) else None


def write_case(case, folder):
    graph, (inputs, outputs) = case.model.graph, case.data_sets[0]
    onnx.save(case.model, folder / f"{case.name}.onnx")
    for value, tensor in zip(graph.input, map(as_tensor, inputs), strict=False):
        if tensor is not None and value.type.HasField("tensor_type") and tensor.ByteSize() < 512:
            tensor.name = value.name
            graph.initializer.append(tensor)
    expected = {}
    for value, tensor in zip(graph.output, map(as_tensor, outputs), strict=False):
        if tensor is not None and value.type.HasField("tensor_type"):
            dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.data_type).name
            expected[value.name] = ["string" if dtype == "object" else dtype, list(tensor.dims)]
        value.ClearField("type")
    onnx.save(case.model, folder / f"{case.name}.bare.onnx")
    return expected


def main():
    folder = Path(sys.argv[1])
    warnings.simplefilter("ignore")
    outputs = {case.name: write_case(case, folder) for case in collect_testcases(None)}
    (folder / "outputs.json").write_text(json.dumps(outputs))


if __name__ == "__main__":
    main()
