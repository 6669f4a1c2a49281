"""Real models: no false error, and no inferred type that a run contradicts."""

import json
import shutil
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from equivalence import passes_checker
from inferred import contradiction, evaluate, inferred_values, symbols_of
from samples import errors

ONNX_TEST_DATA = Path(onnx.__file__).parent / "backend" / "test" / "data"


def corpus(shared, *folders):
    for folder in folders:
        for entry in json.loads((shared / "corpus" / folder / "manifest.json").read_text()):
            yield shared / "corpus" / folder / entry["file"], entry


def copy_with(path, folder, edit):
    """A changed copy of a model, with its weight files beside it."""
    model = onnx.load(path, load_external_data=False)
    edit(model)
    tensors = [tensor for tensor in model.graph.initializer if tensor.data_location == tensor.EXTERNAL]
    for location in {onnx.external_data_helper.ExternalDataInfo(tensor).location for tensor in tensors}:
        shutil.copyfile(path.parent / location, folder / location)
    copy = folder / path.name
    copy.write_bytes(model.SerializeToString())
    return copy, model


def test_cases_get_their_verdicts(shared, rpc):
    folder = shared / "cases" / "onnx"
    wrong = {}
    for case in json.loads((folder / "cases.json").read_text()):
        found = rpc.call("model/check", path=folder / case["file"])["diagnostics"]
        unmatched = [diagnostic for diagnostic in found if diagnostic["severity"] == "error"]
        for expected in case["expect"]:
            keys = ["code", "severity", "node"] + ["value"] * (expected["value"] is not None)
            matches = [each for each in found if all(each[key] == expected[key] for key in keys)]
            if not matches:
                wrong[case["case"]] = f"no {expected}"
            unmatched = [each for each in unmatched if each not in matches[:1]]
        if unmatched:
            wrong[case["case"]] = [each["message"] for each in unmatched]
    assert wrong == {}


def test_valid_models_of_the_corpus_have_no_error(shared, rpc):
    wrong = {}
    for path, entry in corpus(shared, "onnx", "exports"):
        assert rpc.call("model/info", path=path)["nodes"] == entry["nodes"], path.name
        found = rpc.call("model/check", path=path)["diagnostics"]
        if entry["valid"] and (
            messages := [each["message"] for each in found if each["severity"] == "error"]
        ):
            wrong[path.name] = messages[:3]
    assert wrong == {}


def test_onnx_test_models_have_no_error(rpc):
    paths = sorted(ONNX_TEST_DATA.rglob("*.onnx"))
    assert len(paths) > 1500
    wrong = {}
    for path in paths:
        result = rpc.call("model/check", path=path)
        if errors(result) and passes_checker(path):
            wrong[path.parent.name] = [
                each["message"] for each in result["diagnostics"] if each["severity"] == "error"
            ]
    assert wrong == {}


def load_tensors(folder, kind, declared):
    paths = [folder / "test_data_set_0" / f"{kind}_{position}.pb" for position in range(len(declared))]
    pairs = zip(declared, paths, strict=True)
    return {value.name: onnx.load_tensor(path) for value, path in pairs if value.type.HasField("tensor_type")}


def test_inference_agrees_with_the_expected_outputs_of_onnx_tests(rpc, tmp_path):
    """With the outputs' types taken out and small inputs made constant, so that the rules alone decide."""
    wrong, known, total = [], 0, 0
    for source in sorted((ONNX_TEST_DATA / "node").glob("*/model.onnx")):
        model = onnx.load(source)
        expected = load_tensors(source.parent, "output", model.graph.output)
        for name, tensor in load_tensors(source.parent, "input", model.graph.input).items():
            if tensor.ByteSize() < 512:
                tensor.name = name
                model.graph.initializer.append(tensor)
        for output in model.graph.output:
            output.ClearField("type")
        path = tmp_path / f"{source.parent.name}.onnx"
        path.write_bytes(model.SerializeToString())

        faults = [
            found for found in errors(rpc.call("model/check", path=path)) if found[0] != "invalid-dtype"
        ]
        wrong += [f"{path.stem}: {fault}" for fault in faults if passes_checker(source)]
        for value in rpc.call("model/info", path=path)["outputs"]:
            if value["name"] not in expected:
                continue
            total += 1
            known += value["shape"] is not None and None not in value["shape"]
            if problem := contradiction(value, onnx.numpy_helper.to_array(expected[value["name"]]), {}):
                wrong.append(f"{path.stem}: {problem}")
    assert not wrong, "\n".join(wrong)
    assert known > 0.9 * total


def session_showing_every_value(path, folder):
    def expose(model):
        listed = {output.name for output in model.graph.output}
        names = [name for node in model.graph.node for name in node.output if name and name not in listed]
        model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)

    copy, model = copy_with(path, folder, expose)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(copy, options), model


def feed_of(graph, shapes, fill):
    feed = {}
    for value in graph.input:
        if value.name in shapes:
            tensor = (
                value.type.optional_type.elem_type if value.type.HasField("optional_type") else value.type
            )
            dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.tensor_type.elem_type)
            feed[value.name] = np.full(shapes[value.name], str(fill) if dtype.kind == "O" else fill, dtype)
    return feed


def other_sizes(graph, shapes):
    """Shapes to try for a second run: the open sizes changed, all of them or only the first of each input."""
    declared = {value.name: value.type.tensor_type.shape.dim for value in graph.input}
    for resize in (lambda size, _: 2 * size, lambda size, axis: size + (axis == 0)):
        yield {
            name: [
                resize(size, axis)
                if axis < len(declared[name]) and declared[name][axis].dim_value <= 0
                else size
                for axis, size in enumerate(shape)
            ]
            for name, shape in shapes.items()
        }


def runs_of(session, graph, runs_with):
    """The values of a run at the manifest's sizes, and of one at other sizes if the model takes any."""
    names = [output.name for output in session.get_outputs()]

    def run(shapes):
        return shapes, dict(
            zip(names, session.run(names, feed_of(graph, shapes, runs_with["fill"])), strict=True)
        )

    yield run(runs_with["shapes"])
    state = onnxruntime.capi.onnxruntime_pybind11_state
    for shapes in other_sizes(graph, runs_with["shapes"]):
        if shapes != runs_with["shapes"]:
            try:
                yield run(shapes)
            except (state.Fail, state.InvalidArgument, state.RuntimeException):
                continue
            return


def has_overhanging_window(graph, computed):
    """Whether a pooling gets less than its window, where onnxruntime leaves ONNX's formula."""
    for node in graph.node:
        if node.op_type in ("MaxPool", "AveragePool") and node.input[0] in computed:
            ints = {attribute.name: list(attribute.ints) for attribute in node.attribute}
            kernel = np.array(ints["kernel_shape"])
            padding = np.reshape(ints.get("pads") or [0, 0], (2, -1)).sum(axis=0)
            if (computed[node.input[0]].shape[2:] + padding < kernel).any():
                return True
    return False


def test_inference_never_contradicts_onnxruntime(shared, rpc, tmp_path):
    wrong, compared, run_twice = [], 0, 0
    for path, entry in corpus(shared, "onnx", "exports"):
        if not entry.get("runs_with"):
            continue
        session, model = session_showing_every_value(path, tmp_path)
        graph = model.graph
        symbolic = inferred_values(rpc, path, len(graph.node))
        tensor_inputs = {value.name for value in graph.input if value.type.HasField("tensor_type")}
        for run, (shapes, computed) in enumerate(runs_of(session, graph, entry["runs_with"])):
            run_twice += run
            given = {name: shape for name, shape in shapes.items() if name in tensor_inputs}
            concrete = inferred_values(rpc, path, len(graph.node), inputShapes=given)
            if entry["valid"]:
                faults = errors(rpc.call("model/check", path=path, inputShapes=given))
                wrong += [f"{path.name} at {given}: {fault}" for fault in faults]
            symbols = {} if has_overhanging_window(graph, computed) else symbols_of(graph, shapes)
            tensors = {
                name: each
                for name, each in computed.items()
                if isinstance(each, np.ndarray) and name in symbolic
            }
            compared += len(tensors)
            for values in (symbolic, concrete):
                problems = [
                    contradiction(values[name], tensor, symbols)
                    for name, tensor in tensors.items()
                    if values[name].get("kind", "tensor") == "tensor"
                ]
                wrong += [f"{path.name}: {problem}" for problem in problems if problem][:3]
    print(f"{compared} tensors compared; {run_twice} models ran at a second size")
    assert not wrong, "\n".join(wrong)
    assert compared > 20_000
    assert run_twice > 30


def strip_declarations(model):
    del model.graph.value_info[:]
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")


def shapes_by_onnx(model):
    graph = onnx.shape_inference.infer_shapes(model, data_prop=True).graph
    for value in [*graph.value_info, *graph.output]:
        if value.type.tensor_type.HasField("shape"):
            dims = value.type.tensor_type.shape.dim
            yield value.name, [getattr(dim, dim.WhichOneof("value") or "dim_param") for dim in dims]


def test_exports_get_full_shapes_without_value_info(shared, rpc, tmp_path):
    ours = theirs = total = 0
    for source, entry in corpus(shared, "exports"):
        path, model = copy_with(source, tmp_path, strip_declarations)
        symbols = symbols_of(model.graph, entry["runs_with"]["shapes"])
        computed = {
            name for node in model.graph.node if node.op_type != "Constant" for name in node.output if name
        }

        def count_full(shapes, computed=computed, symbols=symbols):
            known = [shape for name, shape in shapes if name in computed and shape is not None]
            return sum(all(evaluate(dim, symbols) is not None for dim in shape) for shape in known)

        values = inferred_values(rpc, path, len(model.graph.node))
        full = count_full((name, value["shape"]) for name, value in values.items())
        print(f"{source.name}: {full} of {len(computed)}")
        ours += full
        theirs += count_full(shapes_by_onnx(model))
        total += len(computed)
    print(f"full shapes: graphlens {ours / total:.1%}, ONNX {theirs / total:.1%}, of {total} computed values")
    assert ours >= 0.95 * total


@pytest.mark.parametrize(
    ("model", "node", "file", "module"),
    [
        ("exports/bert-dynamo.onnx", "main#30", "modeling_bert.py", "inner.encoder.layer.0.attention.self"),
        ("onnx/burn_mnist.onnx", "main#0", "mnist.py", None),
    ],
)
def test_a_node_shows_the_python_line_that_made_it(shared, rpc, model, node, file, module):
    source = rpc.call("model/node", path=shared / "corpus" / model, name=node)["source"]
    assert source["file"].endswith(file)
    assert source["line"] > 0
    assert source.get("module") == module
