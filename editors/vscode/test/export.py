"""Exports a small classifier into a folder, whole and with faults. Like PyTorch, it records its lines."""

import sys
import traceback
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper


class Net:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[onnx.TensorProto] = []

    def weight(self, name: str, *shape: int) -> str:
        values = np.random.default_rng(0).normal(size=shape).astype(np.float32)
        self.weights.append(numpy_helper.from_array(values, name))
        return name

    def add(self, name: str, op: str, inputs: list[str], output: str) -> None:
        caller = traceback.extract_stack()[-2]
        node = helper.make_node(op, inputs, [output], name)
        # As if exported on another machine.
        trace = f'  File "/train/src/export.py", line {caller.lineno}, in forward\n    {caller.line}'
        helper.set_metadata_props(node, {"pkg.torch.onnx.stack_trace": trace})
        self.nodes.append(node)

    def save(self, path: Path) -> None:
        image = helper.make_tensor_value_info("image", TensorProto.FLOAT, ["batch", 3, 32, 32])
        logits = helper.make_tensor_value_info("logits", TensorProto.FLOAT, ["batch", 10])
        graph = helper.make_graph(self.nodes, "classifier", [image], [logits], self.weights)
        onnx.save(helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 21)]), path)


def classifier(features: int = 16, bias: str = "bias", activation: str = "Relu") -> Net:
    net = Net()
    net.add("conv", "Conv", ["image", net.weight("filters", 16, 3, 3, 3)], "edges")
    net.add("act", activation, ["edges"], "active")
    net.add("pool", "GlobalAveragePool", ["active"], "pooled")
    net.add("flatten", "Flatten", ["pooled"], "flat")
    net.add("keep", "Identity", ["flat"], "features")
    net.add("dense", "MatMul", ["features", net.weight("head", features, 10)], "scores")
    net.weight("bias", 10)
    net.add("shift", "Add", ["scores", bias], "logits")
    return net


def main(folder: Path) -> None:
    classifier().save(folder / "whole.onnx")
    classifier(features=32, bias="bais").save(folder / "broken.onnx")
    classifier(activation="Tanh").save(folder / "tanh.onnx")

    unsorted = classifier()
    unsorted.nodes.reverse()
    unsorted.save(folder / "unsorted.onnx")

    marked_up = classifier()
    marked_up.nodes[1].name = "[run](command:workbench.action.quit) $(bug) <img src=x onerror=alert(1)>"
    marked_up.save(folder / "marked-up.onnx")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
