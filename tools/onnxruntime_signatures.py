"""Rules for the ports and attributes of onnxruntime's own ops, which change without a new opset."""

import itertools
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple

import onnx
from onnx import helper

from tests.trials.probes import trial_of
from tests.trials.tools import REFERENCE, Judge

DOMAIN = "com.microsoft"
TOO_MANY = 64


class Limit(NamedTuple):
    when: str
    message: str
    at: str = ""


def complaint(judge: Judge, op: str, inputs: int, outputs: int, attribute: str = "") -> str:
    """Its checker looks at the inputs, then at the outputs, then at the attributes."""
    value = helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, None)
    node = helper.make_node(op, ["x"] * inputs, [f"y{i}" for i in range(outputs)], domain=DOMAIN)
    if attribute:
        node.attribute.append(helper.make_attribute(attribute, 0))
    graph = helper.make_graph([node], op, [value], [onnx.ValueInfoProto(name="y0")])
    imports = [helper.make_opsetid("", 17), helper.make_opsetid(DOMAIN, 1)]
    model = helper.make_model(graph, opset_imports=imports, ir_version=8)
    return str(judge.verdict(trial_of(model))["message"])


def counts_of(judge: Judge, schema: dict[str, Any]) -> dict[str, list[int]]:
    """The least and the most of each side. It is asked, as the oldest wheel lists no schemas."""

    def stated(side: str, message: str) -> list[int]:
        found = re.search(rf"has {side[:-1]} size \d+ not in range \[min=(\d+), max=(\d+)\]", message)
        return [int(found[1]), int(found[2])] if found else list(schema["counts"][side])

    inputs = stated("inputs", complaint(judge, schema["op"], TOO_MANY, 1))
    return {
        "inputs": inputs,
        "outputs": stated("outputs", complaint(judge, schema["op"], inputs[0], TOO_MANY)),
    }


def limits_of(judge: Judge, schema: dict[str, Any], newest: dict[str, Any]) -> Iterator[Limit]:
    """What the version refuses, and the newest schema leaves open."""
    counts = counts_of(judge, schema)
    for side, (least, most) in counts.items():
        if most < TOO_MANY:
            yield Limit(f"len({side}) > {most}", f"has {{len({side})}} {side}, and the op has at most {most}")
        if least > newest["counts"][side][0]:
            yield Limit(f"len({side}) < {least}", f"has {{len({side})}} {side}, and the op needs {least}")

    def refuses(attribute: str) -> bool:
        message = complaint(judge, schema["op"], counts["inputs"][0], counts["outputs"][0] or 1, attribute)
        return "Unrecognized attribute" in message

    for name, is_required in sorted(newest["attributes"].items()):
        if refuses(name):
            yield Limit(f"{name}.given", f"has the attribute {name}, which came in a later version", name)
        elif schema["attributes"].get(name) and not is_required:
            yield Limit(f"not {name}.given", f"lacks the attribute {name}, which this version requires")
    # An attribute that was dropped since is unknown to graphlens, but not to this version.
    if schema["attributes"].keys() <= newest["attributes"].keys() and refuses("made_up"):
        yield Limit("unknown_attributes", "has attributes that the op lacks: {unknown_attributes}")


def rule_text(limit: Limit, ops: list[str], since: str, until: str) -> str:
    keys = {"ops": [f"{DOMAIN}::{op}" for op in ops], "since": since, "until": until} | limit._asdict()
    keys["explanation"] = "onnxruntime's own ops change without a new opset."
    keys["cure"] = "Export the model for this version of onnxruntime, or use a later one."
    lines = [f"{key} = {json.dumps(value)}\n" for key, value in keys.items() if value]
    return '\n[[rule]]\nname = "op-signature"\n' + "".join(lines)


def signature_rules(schemas: dict[str, dict[str, Any]]) -> str:
    """`schemas` has those of each target by their ops, the newest first."""
    held: dict[tuple[str, Limit], set[str]] = defaultdict(set)
    for target, own in schemas.items():
        with closing(Judge(target)) as judge:
            for op in sorted(own.keys() & schemas[REFERENCE].keys()):
                for limit in limits_of(judge, own[op], schemas[REFERENCE][op]):
                    held[op, limit].add(target)
    rules: dict[tuple[Limit, str, str], list[str]] = defaultdict(list)
    for (op, limit), targets in held.items():
        # A version that lacks the op never gets to its rules.
        having = [target for target in reversed(schemas) if op in schemas[target]]
        for holds, group in itertools.groupby(having, targets.__contains__):
            run = list(group)
            since = "" if run[0] == having[0] else run[0].split("@")[1]
            until = "" if run[-1] == REFERENCE else run[-1].split("@")[1]
            if holds:
                rules[limit, since, until].append(op)
    return "".join(
        rule_text(limit, ops, since, until) for (limit, since, until), ops in sorted(rules.items())
    )
