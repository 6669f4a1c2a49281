"""Runs one peer once, in a process of its own, and prints the seconds and the peak bytes.

The clock starts after the peer's imports, which favours it.
"""

import importlib
import re
import runpy
import sys
import time
from collections.abc import Callable
from pathlib import Path


def checker(path: str) -> Callable[[], object]:
    onnx = importlib.import_module("onnx")
    return lambda: onnx.checker.check_model(path, full_check=True)


def onnxruntime(path: str) -> Callable[[], object]:
    module = importlib.import_module("onnxruntime")
    return lambda: module.InferenceSession(path, providers=["CPUExecutionProvider"])


def onnx_doctor(path: str) -> Callable[[], object]:
    doctor, providers, ir = map(
        importlib.import_module, ["onnx_doctor", "onnx_doctor.diagnostics_providers", "onnx_ir"]
    )
    return lambda: doctor.diagnose(ir.load(path), [providers.OnnxSpecProvider()])


def symbolic_shape_infer(path: str) -> Callable[[], object]:
    onnx, module = map(importlib.import_module, ["onnx", "onnxruntime.tools.symbolic_shape_infer"])
    return lambda: module.SymbolicShapeInference.infer_shapes(onnx.load(path), auto_merge=True)


def polygraphy(path: str) -> Callable[[], object]:
    for name in ("onnx", "onnxruntime", "onnx_graphsurgeon", "polygraphy.tools"):
        importlib.import_module(name)

    def lint() -> None:
        sys.argv = ["polygraphy", "check", "lint", path, "--silent"]
        try:
            runpy.run_path(str(Path(sys.executable).with_name("polygraphy")), run_name="__main__")
        except SystemExit as ending:
            if ending.code:
                raise

    return lint


def polygraphy_compare(old: str, new: str, feed: str) -> Callable[[], object]:
    """What `polygraphy run --onnxrt --onnx-outputs mark all` does, with no files between the two runs."""
    numpy, _, _, loaders, backend, comparing, logging = map(
        importlib.import_module,
        ["numpy", "onnx", "onnxruntime"]
        + [f"polygraphy.{name}" for name in ("backend.onnx", "backend.onnxrt", "comparator", "logger")],
    )
    logging.G_LOGGER.module_severity = logging.G_LOGGER.CRITICAL

    def runner(path: str) -> object:
        marked = loaders.ModifyOutputs(loaders.OnnxFromPath(path), outputs="mark-all")
        return backend.OnnxrtRunner(backend.SessionFromOnnx(loaders.BytesFromOnnx(marked)), name=path)

    def work() -> object:
        results = comparing.Comparator.run([runner(old), runner(new)], data_loader=[dict(numpy.load(feed))])
        return comparing.Comparator.compare_accuracy(results)

    return work


def onnxslim(path: str, output: str) -> Callable[[], object]:
    module = importlib.import_module("onnxslim")
    return lambda: module.slim(path, output)


def import_graph_def(path: str) -> Callable[[], object]:
    """Reading and parsing the file are left out too."""
    tf = importlib.import_module("tensorflow")
    graph_def = tf.compat.v1.GraphDef.FromString(Path(path).read_bytes())
    graph = tf.Graph()

    def work() -> object:
        with graph.as_default():
            return tf.import_graph_def(graph_def, name="")

    return work


def parse_and_import(path: str) -> Callable[[], object]:
    tf, text_format = map(importlib.import_module, ["tensorflow", "google.protobuf.text_format"])
    graph = tf.Graph()

    def work() -> object:
        graph_def = text_format.Parse(Path(path).read_text(encoding="utf-8"), tf.compat.v1.GraphDef())
        with graph.as_default():
            return tf.import_graph_def(graph_def, name="")

    return work


PEERS: dict[str, Callable[..., Callable[[], object]]] = {
    "onnx.checker": checker,
    "onnxruntime session": onnxruntime,
    "onnx-doctor": onnx_doctor,
    "symbolic_shape_infer": symbolic_shape_infer,
    "polygraphy check lint": polygraphy,
    "polygraphy compare": polygraphy_compare,
    "onnxslim": onnxslim,
    "tf.import_graph_def": import_graph_def,
    "parse and import": parse_and_import,
}


def peak_bytes() -> int:
    # Not getrusage, whose peak is inherited from the parent.
    (kibibytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return 1024 * int(kibibytes)


if __name__ == "__main__":
    work = PEERS[sys.argv[1]](*sys.argv[2:])
    started = time.perf_counter()
    result = work()
    print(f"\n{time.perf_counter() - started} {peak_bytes()}")
