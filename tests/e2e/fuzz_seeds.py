"""Writes the tests' own fixtures into a folder for each target of tests/fuzz: `fuzz_seeds.py FOLDER`."""

import hashlib
import importlib
import io
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

import ge_graphs
import graph_defs
import named_graphs
import numpy as np
import onnx
import pass_examples
import tensorflow_model_graphs
import tensorflow_rule_graphs
import test_operator_faults
import test_runtime_ops
from google.protobuf import json_format, text_format
from harness import ROOT, frame
from onnx import helper
from samples import with_external_weights

LARGEST_SEED = 16384
PLAIN_VALUES = {"INT": 1, "INTS": [1, 1], "FLOAT": 1.0, "FLOATS": [1.0], "STRING": "a", "STRINGS": ["a"]}


def saved_examples(kind, scratch):
    for name in pass_examples.names():
        examples = pass_examples.load(name)[1]
        yield from (example.save(scratch) for example in examples if example.settings["format"] == kind)


def call_of(schema):
    """Seldom a valid one, but it has the right types, so it is a few changes from the op's rule."""
    allowed = {each.type_param_str: each.allowed_type_strs for each in schema.type_constraints}
    inputs, constants = [], []
    for formal in schema.inputs:
        types = allowed.get(formal.type_str, [formal.type_str])
        wanted = [name for name in ("float", "int64", "uint8", "int32", "bool") if f"tensor({name})" in types]
        dtype = onnx.TensorProto.DataType.Value(next(iter(wanted), "string").upper())
        if dtype == onnx.TensorProto.INT64:
            constants.append(helper.make_tensor(formal.name, dtype, [2], [1, 2]))
        else:
            inputs.append(helper.make_tensor_value_info(formal.name, dtype, ["n", 2, 4, 4]))
    reads, results = ([formal.name for formal in side] for side in (schema.inputs, schema.outputs))
    node = helper.make_node(schema.name, reads, results, domain=schema.domain)
    for name, attribute in sorted(schema.attributes.items()):
        if attribute.default_value.type:
            node.attribute.append(attribute.default_value)
        elif attribute.type.name in PLAIN_VALUES:
            node.attribute.append(helper.make_attribute(name, PLAIN_VALUES[attribute.type.name]))
    graph = helper.make_graph([node], "g", inputs, [onnx.ValueInfoProto(name=results[0])], constants)
    imports = [helper.make_opsetid(schema.domain, schema.since_version)]
    return helper.make_model(graph, ir_version=10, opset_imports=imports)


def onnx_seeds(scratch):
    models = [onnx.load(path) for path in saved_examples("onnx", scratch)]
    for _, *parts in test_operator_faults.FAULTS:
        models += map(onnx.parser.parse_model, test_operator_faults.twins(*parts))
    models += [case.model for case in test_runtime_ops.VALID] + [with_external_weights()]
    models += map(call_of, sorted(onnx.defs.get_all_schemas(), key=lambda schema: schema.name))
    for position, model in enumerate(models):
        yield "onnx", model.SerializeToString()
        yield "onnx-text", onnx.printer.to_text(model).encode()
        if position % 8 == 0:
            yield "onnx-text", text_format.MessageToBytes(model)
            yield "onnx-text", json_format.MessageToJson(model).encode()
    for path in (ROOT / "examples").glob("*.onnxtxt"):
        yield "onnx-text", path.read_bytes()


def ends_of(tf, graph_def):
    """For each node that nothing reads, the graph that leads to it."""
    read = {name.lstrip("^").partition(":")[0] for node in graph_def.node for name in node.input}
    for end in (node.name for node in graph_def.node if node.name not in read):
        part = tf.graph_util.extract_sub_graph(graph_def, [end])
        if not any(value.HasField("func") for node in part.node for value in node.attr.values()):
            part.ClearField("library")
        yield part


def tensorflow_seeds(scratch):
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    tf = importlib.import_module("tensorflow").compat.v1
    tf.logging.set_verbosity(tf.logging.ERROR)

    def rules(tf):
        tensorflow_rule_graphs.calls(tf, lambda *sizes: tf.placeholder(tf.float32, sizes))

    graphs = [graph_defs.load(tf.GraphDef, path) for path in saved_examples("tensorflow", scratch)]
    for program in (rules, *tensorflow_model_graphs.PROGRAMS):
        graphs += ends_of(tf, graph_defs.build(tf, lambda program=program: program(tf)))
    for graph in (*graphs, tf.MetaGraphDef(meta_info_def={"tags": ["serve"]}, graph_def=graphs[0])):
        yield "tensorflow", graph.SerializeToString(deterministic=True)
        yield "tensorflow-text", text_format.MessageToBytes(graph, as_one_line=True)
    for target, name in (("tensorflow", "saved_model.pb"), ("tensorflow-text", "saved_model.pbtxt")):
        yield target, (named_graphs.write_saved_model(scratch, name=name) / name).read_bytes()


def ge_seeds(scratch):
    models = [ge_graphs.load(path) for path in saved_examples("ge", scratch)]
    branch = [ge_graphs.data("a", _parent_node_index=1), ge_graphs.output("a", name="result")]
    choice = ge_graphs.op("if", "If", "x x", fields={"subgraph_name": ["yes", "no"]})
    models.append(ge_graphs.model(ge_graphs.data("x"), choice, ge_graphs.output("if"), yes=branch, no=branch))
    for model in models:
        content = model.SerializeToString(deterministic=True)
        yield "ge", content
        yield "ge-text", text_format.MessageToBytes(model)
        for other_way in (False, True):
            yield "ge", ge_graphs.om([(0, content), (1, bytes(32))], wide=other_way)
            yield "ge-text", ge_graphs.viewer_text(model, as_json=other_way).encode()


def framing_seeds(_):
    request = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "model/node",
        "params": {"name": "é\n", "at": [1.5, None]},
    }
    yield "framing", frame(request) + frame([request, request])
    yield "framing", b"Content-Type: application/vscode-jsonrpc; charset=utf-8\r\n" + frame(request)


def numpy_seeds(_):
    arrays = [np.ones((2, 3), dtype) for dtype in ("f4", ">f8", "f2", "i8", "u1", "?", "U2", "S2")]
    for array in (*arrays, np.ones((2, 3), order="F"), np.array(1), np.ones((0, 2))):
        for write in (np.save, np.savez, np.savez_compressed):
            file = io.BytesIO()
            write(file, array)
            yield "numpy", file.getvalue()


def target_seeds(_):
    """Each built-in rule as a target of its own, with a model that has one of its ops."""
    listing = (ROOT / "tests/trials/examples.txt").read_text()
    examples = re.findall(r"^[a-z][\w-]* (\d+) (.*(?:\n .*)*)", listing, re.MULTILINE)
    for path in sorted((ROOT / "frontends/targets").glob("*/*.toml")):
        for rule in re.findall(r"^\[\[rule\]\]\n(?:.+\n)+", path.read_text(), re.MULTILINE):
            op = re.search(r'^ops = \[?\s*"(?:.*?::)??([\w*]+)"', rule, re.MULTILINE)[1]
            opset, graph = next((each for each in examples if op in each[1]), examples[0])
            target = f'version = "99.0"\ndomains."*".ops."{op}" = true\nversions."1.0" = {{}}\n{rule}'
            model = f'<ir_version: 10, opset_import: ["": {opset}, "com.microsoft": 1]> g {graph}'
            yield "target-rules", f"{target}#model\n{model}".encode()


def main(folder):
    shutil.rmtree(folder, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        for seeds in (onnx_seeds, tensorflow_seeds, ge_seeds, framing_seeds, numpy_seeds, target_seeds):
            for target, content in seeds(Path(scratch)):
                (folder / target).mkdir(parents=True, exist_ok=True)
                if len(content) <= LARGEST_SEED:
                    (folder / target / hashlib.sha1(content).hexdigest()).write_bytes(content)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
