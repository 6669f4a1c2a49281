"""Small tensors in external data, on which shapes depend."""

import os

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper
from samples import errors


def external(location, dims=(2,)):
    tensor = TensorProto(
        name="target", data_type=TensorProto.INT64, dims=dims, data_location=TensorProto.EXTERNAL
    )
    tensor.external_data.add(key="location", value=location)
    return tensor


def reshaping(location="data.bin", place="initializer"):
    """Reshapes 24 elements to the target in `location`."""
    model = onnx.parser.parse_model(
        """<ir_version: 10, opset_import: ["": 21, "local": 1]>
        g (float[24] x) => (float[?, ?] y) { y = Reshape(x, target) }
        <domain: "local", opset_import: ["": 21]>
        Target () => (target) { target = Constant<value_int = 0>() }"""
    )
    constant = helper.make_node("Constant", [], ["target"], value=external(location))
    if place == "initializer":
        model.graph.initializer.append(external(location))
    elif place == "constant":
        model.graph.node.insert(0, constant)
    else:
        model.functions[0].node[0].CopyFrom(constant)
        model.graph.node.insert(0, helper.make_node("Target", [], ["target"], domain="local"))
    return model


def shape_of(rpc, path):
    return rpc.call("model/info", path=path)["outputs"][0]["shape"]


@pytest.mark.parametrize("place", ["initializer", "constant", "function"])
def test_the_shape_follows_the_data_file(rpc, save, tmp_path, place):
    path, data = save(reshaping(place=place)), tmp_path / "data.bin"
    assert shape_of(rpc, path) == [None, None]
    for target in ([4, 6], [3, 8], [2, 12]):
        np.array(target, np.int64).tofile(data)
        os.utime(data, (0, 0))
        assert shape_of(rpc, path) == target
    np.array([5, 5], np.int64).tofile(data)
    assert [code for code, _ in errors(rpc.call("model/check", path=path))] == ["shape-mismatch"]
    data.write_bytes(b"cut")
    assert [code for code, _ in errors(rpc.call("model/check", path=path))] == ["external-data"]
    assert shape_of(rpc, path) == [None, None]


def test_a_save_that_keeps_the_small_tensors_parses_nothing_again(rpc, save, tmp_path):
    path, data = save(reshaping(place="constant")), tmp_path / "data.bin"
    np.array([4, 6, 1], np.int64).tofile(data)
    first = rpc.call("model/check", path=path)
    np.array([4, 6, 2, 2], np.int64).tofile(data)
    second = rpc.call("model/check", path=path)
    assert second["revision"] > first["revision"]
    assert second["reparse"]["parsed"] == 0


@pytest.mark.parametrize("location", ["../data.bin", "link.bin", "{folder}/data.bin"])
def test_nothing_outside_the_folder_is_read(rpc, save, tmp_path, location):
    np.array([4, 6], np.int64).tofile(tmp_path / "data.bin")
    path = save(reshaping(location.format(folder=tmp_path)), "inner/model.onnx")
    (path.parent / "link.bin").symlink_to(tmp_path / "data.bin")
    assert shape_of(rpc, path) == [None, None]
    assert [code for code, _ in errors(rpc.call("model/check", path=path))] == ["external-data"]
