"""Targets that are onnxruntime with more limits, to make `fix` choose a rewrite."""

import json
from pathlib import Path

import onnx


def rule(ops, when, name="limit", effect="refuses"):
    fields = {"name": name, "ops": [ops] if isinstance(ops, str) else ops, "when": when, "effect": effect}
    lines = [f"{key} = {json.dumps(value)}\n" for key, value in fields.items()]
    return "[[rule]]\n" + "".join(lines) + 'message = "is past a limit"\n'


def target_file(folder, *rules, name="limited"):
    path = folder / f"{name}.toml"
    path.write_text('format-version = 1\nextends = "onnxruntime"\n' + "".join(rules))
    return str(path)


def fix_for(rpc, model, target):
    """Writes fixed.onnx beside the model."""
    return rpc.call(
        "model/fix", path=model, target=target, output=Path(model).parent / "fixed.onnx", force=True
    )


def op_types(path):
    return [node.op_type for node in onnx.load(path).graph.node]
