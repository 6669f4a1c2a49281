"""Shows, with ONNX's checker and onnxruntime, that a rewritten model means what its original did."""

import functools
import json

import numpy as np
import onnx
import onnxruntime
from harness import ROOT

SHARED = ROOT.parent / "shared"
CHANGE_FIELDS = ("added", "removed", "changed", "text")


def parse(text):
    """From ONNX's syntax. With no header, the model has IR version 10 and opset 21."""
    header = "" if text.lstrip().startswith("<") else '<ir_version: 10, opset_import: ["" : 21]>'
    return onnx.parser.parse_model(header + text)


def corpus():
    """The path and the manifest's entry of each ONNX model of the corpus; none if it is absent."""
    manifests = [SHARED / "corpus" / folder / "manifest.json" for folder in ("onnx", "exports")]
    return [
        (m.parent / entry["file"], entry)
        for m in manifests
        if m.exists()
        for entry in json.loads(m.read_text())
    ]


def passes_checker(path):
    try:
        onnx.checker.check_model(path, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError):
        return False
    return True


def open_session(path):
    options = onnxruntime.SessionOptions()
    # Its own rewrites would hide ours, and change the rounding.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    onnxruntime.set_seed(0)
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def run(path, feeds):
    """The outputs by name."""
    session = open_session(path)
    return dict(zip([output.name for output in session.get_outputs()], session.run(None, feeds), strict=True))


def make_feeds(path, shapes=None, fill=None):
    """Seeded inputs. Floats vary, so that a mix-up shows; a size that is not given is 2."""
    graph = onnx.load(path, load_external_data=False).graph
    defaults = {tensor.name for tensor in graph.initializer}
    random = np.random.default_rng(0)
    feeds = {}
    for value in (value for value in graph.input if value.name not in defaults):
        stated = value.type.tensor_type
        sizes = [dim.dim_value if dim.HasField("dim_value") else 2 for dim in stated.shape.dim]
        shape = (shapes or {}).get(value.name, sizes)
        dtype = onnx.helper.tensor_dtype_to_np_dtype(stated.elem_type)
        if dtype.kind == "f" and (fill is None or np.prod(shape) > 8):
            feeds[value.name] = np.asarray(random.uniform(-1 if fill is None else 0.1, 1, shape), dtype)
        else:
            feeds[value.name] = np.full(
                shape, "a" if dtype.kind == "O" else 1 if fill is None else fill, dtype
            )
    return feeds


def assert_close(actual, expected, name):
    if isinstance(expected, dict):
        assert list(actual) == list(expected), name
        for key, value in expected.items():
            assert_close(actual[key], value, f"{name} {key}")
    elif isinstance(expected, list):
        for item, value in zip(actual, expected, strict=True):
            assert_close(item, value, name)
    elif np.asarray(expected).dtype.kind == "f":
        expected = np.asarray(expected)
        if name.endswith("qk_matmul_output"):
            # onnxruntime's Attention masks with the lowest number, where the standard has minus infinity.
            actual, expected = (np.where(x == np.finfo(x.dtype).min, -np.inf, x) for x in (actual, expected))
        tolerance = 1e-2 if expected.dtype == np.float16 else 1e-4
        scale = np.abs(expected[np.isfinite(expected)]).max(initial=1e-2)
        np.testing.assert_allclose(
            actual, expected, rtol=tolerance, atol=tolerance * scale, err_msg=name, strict=True
        )
    else:
        np.testing.assert_array_equal(actual, expected, err_msg=name, strict=True)


class Original:
    """A model to hold rewrites to. It is checked and run once, when first needed."""

    def __init__(self, path, feeds=None):
        self.path = path
        self.feeds = make_feeds(path) if feeds is None else feeds

    @functools.cached_property
    def is_valid(self):
        return passes_checker(self.path)

    @functools.cached_property
    def outputs(self):
        return run(self.path, self.feeds)

    def assert_same_meaning(self, written):
        if self.is_valid:
            onnx.checker.check_model(written, full_check=True)
        assert_close(run(written, self.feeds), self.outputs, "output")


class Edited(Original):
    """For the passes that change the interface. Inputs and outputs keep their order."""

    PASSES = ("rename", "add-outputs", "narrow-inputs")

    def assert_same_meaning(self, written):
        if self.is_valid:
            onnx.checker.check_model(written, full_check=True)
        session = open_session(written)
        feeds = dict(self.feeds)
        for old, new in zip(open_session(self.path).get_inputs(), session.get_inputs(), strict=True):
            feed = feeds.pop(old.name)
            feeds[new.name] = feed.astype("int32") if new.type != old.type else feed
        assert_close(session.run(None, feeds)[: len(self.outputs)], list(self.outputs.values()), "output")


def new_errors(preview):
    """The errors that passes brought in; not those with which they foretell what a converter would refuse."""
    errors = [fault for fault in preview["introduced"] if fault["severity"] == "error"]
    return [fault for fault in errors if fault["code"] not in ("unsupported-op", "converter-hazard")]


def apply_and_verify(rpc, path, passes, output, *, original=None, **params):
    """Applies passes, and asserts all that holds of every pass. Gives the result of `pass/apply`.

    With `original`, an `Original` of `path`, the written model is also checked and run.
    """
    result = rpc.call("pass/apply", path=path, passes=[passes], output=output, force=True, **params)
    preview = rpc.call("pass/preview", path=path, passes=[passes], **params)
    assert preview == {field: result[field] for field in preview}
    if result["output"] is None:  # A converter refused.
        assert preview["steps"] == []
        return result
    difference = rpc.call("model/diff", path=path, newPath=output)
    for field in CHANGE_FIELDS:
        assert preview[field] == difference[field], field
    assert new_errors(preview) == []
    if not passes.startswith("rename"):
        assert rpc.call("pass/preview", path=output, passes=[passes], **params)["steps"] == []
    if original is not None:
        original.assert_same_meaning(output)
    return result
