"""Passes on the models with which ONNX tests each op, as far as onnxruntime runs them."""

import copy
from pathlib import Path

import numpy as np
import onnx
import pytest
from equivalence import Original, apply_and_verify, passes_checker
from lite_runtime import Imported
from onnx import helper, numpy_helper
from onnxruntime.capi import onnxruntime_pybind11_state as runtime

FOLDER = Path(onnx.__file__).parent / "backend" / "test" / "data" / "node"
RUNTIME_ERRORS = (runtime.Fail, runtime.InvalidArgument, runtime.InvalidGraph, runtime.NotImplemented)
# Cases whose results hang on quantization, or on all 64 bits.
LOSSY = ("quantizelinear", "bitcast_int64", "tree_ensemble_single_tree")
# onnxruntime's expansions of these ops need int64, or their inputs' shapes.
NOT_IN_PIECES = ("center_crop_pad", "linear_attention")
RANDOM = ("bernoulli", "training_dropout")


def load_case(folder):
    """The model as an `Original`; or nothing, unless it takes plain tensors and runs."""
    path = folder / "model.onnx"
    inputs = onnx.load(path).graph.input
    if any(word in folder.name for word in RANDOM) or not all(i.type.HasField("tensor_type") for i in inputs):
        return None
    tensors = (onnx.load_tensor(folder / "test_data_set_0" / f"input_{i}.pb") for i in range(len(inputs)))
    feeds = {value.name: numpy_helper.to_array(tensor) for value, tensor in zip(inputs, tensors, strict=True)}
    original = Original(path, feeds)
    try:
        return original if original.outputs and original.is_valid else None
    except (*RUNTIME_ERRORS, RuntimeError):
        return None


@pytest.fixture(scope="module")
def cases():
    found = {folder.name: case for folder in sorted(FOLDER.iterdir()) if (case := load_case(folder))}
    assert len(found) > 1000
    return found


def variant(case, save, edit):
    """The case in another form, which computes the same."""
    model, other = onnx.load(case.path), copy.copy(case)
    edit(model)
    other.path = save(model)
    del other.is_valid  # The checker sees more where inputs are constant.
    other.feeds = {value.name: case.feeds[value.name] for value in model.graph.input}
    return other


def with_constants(case, save, is_constant):
    def edit(model):
        for value in [value for value in model.graph.input if is_constant(case.feeds[value.name])]:
            model.graph.initializer.append(numpy_helper.from_array(case.feeds[value.name], value.name))
            model.graph.input.remove(value)
        model.ir_version = max(model.ir_version, 4)

    return variant(case, save, edit)


def is_parameter(array):
    return array.dtype == np.int64 or array.size <= 1


def wrap_in_function(model):
    graph = model.graph
    ports = [[value.name for value in values] for values in (graph.input, graph.output)]
    model.functions.append(helper.make_function("local", "f", *ports, graph.node, model.opset_import))
    model.opset_import.append(helper.make_opsetid("local", 1))
    model.ir_version = max(model.ir_version, 8)
    del graph.node[:]
    graph.node.append(helper.make_node("f", *ports, domain="local"))


@pytest.fixture
def count_changed(rpc, tmp_path):
    """Holds the passes to each of the named cases that they change, and counts those."""

    def count(passes, named_cases, may_lack_kernel=False):
        changed, failures = 0, {}
        for name, case in named_cases:
            try:
                if rpc.call("pass/preview", path=case.path, passes=[passes])["steps"]:
                    apply_and_verify(rpc, case.path, passes, tmp_path / "after.onnx", original=case)
                    changed += 1
            except Exception as error:
                if not (may_lack_kernel and isinstance(error, runtime.NotImplemented)):
                    failures[name] = repr(error)[:300]
        assert not failures, "\n".join(f"{name}: {error}" for name, error in failures.items())
        print(passes, changed)
        return changed

    return count


def test_fold_constants(cases, save, count_changed):
    frozen = ((name, with_constants(case, save, lambda _: True)) for name, case in cases.items())
    assert count_changed("fold-constants", frozen) > 650


@pytest.mark.parametrize(
    ("passes", "least"),
    [
        ("simplify", 350),
        ("nhwc", 100),
        ("convert-opset:to=7", 450),
        ("convert-opset:to=11", 900),
        ("convert-opset:to=17", 1100),
        ("convert-opset:to=23", 1200),
    ],
)
def test_with_constant_parameters(cases, save, count_changed, passes, least):
    frozen = ((name, with_constants(case, save, is_parameter)) for name, case in cases.items())
    assert count_changed(passes, frozen, may_lack_kernel="opset" in passes) > least


@pytest.mark.parametrize("opset", [7, 10, 12])
def test_converting_back_up(rpc, cases, save, count_changed, opset):
    def lowered():
        for name, case in cases.items():
            old = with_constants(case, save, is_parameter)
            passes = [f"convert-opset:to={opset}"]
            if rpc.call("pass/apply", path=old.path, passes=passes, output=old.path, force=True)["steps"]:
                yield name, old

    assert count_changed("convert-opset:to=21", lowered(), may_lack_kernel=True) > 450


def test_inline_functions(cases, save, count_changed):
    calls = ((name, variant(case, save, wrap_in_function)) for name, case in cases.items())
    valid = ((name, call) for name, call in calls if passes_checker(call.path))
    assert count_changed("inline-functions", valid) > 1400


def test_lite_import(cases, save, count_changed):
    def imported():
        for name, case in cases.items():
            if not any(word in name for word in LOSSY + NOT_IN_PIECES):
                frozen = with_constants(case, save, is_parameter)
                yield name, Imported(frozen.path, frozen.feeds)

    assert count_changed("lite-import", imported(), may_lack_kernel=True) > 500
