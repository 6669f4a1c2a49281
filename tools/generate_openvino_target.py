"""Writes the ops of the target `openvino`, by asking it for each op at each version and on each dtype."""

import json
from collections import defaultdict
from contextlib import closing
from typing import Any

import onnx
from onnx_dtypes import ASKABLE, dtypes_of, element_type, in_order
from onnxruntime_facts import schemas
from target_text import Limits, Span, domain_key, extend, op_text

from tests.trials.probes import NEWEST_OPSET, bare_node, probe
from tests.trials.tools import ROOT, Judge, packages

OUTPUT = ROOT / "frontends/targets/openvino/openvino.ops.toml"
# Those that its documentation lists, and that neither ONNX nor onnxruntime defines.
OWN_OPS = {
    "": "ATen ConstantFill IsFinite",
    "com.microsoft": "SimplifiedLayerNormalization",
    "mmdeploy": "MMCVRoIAlignRotated NMSRotated",
    "org.openvinotoolkit": """DeformableConv2D DetectionOutput ExperimentalDetectronDetectionOutput
        ExperimentalDetectronGenerateProposalsSingleImage ExperimentalDetectronGroupNorm
        ExperimentalDetectronPriorGridGenerator ExperimentalDetectronROIFeatureExtractor
        ExperimentalDetectronTopKROIs FakeQuantize GenerateProposals GroupNorm Normalize PriorBox
        PriorBoxClustered Swish""",
    "org.pytorch.aten": "adaptive_avg_pool2d",
}
# Dtypes are not asked about at versions of an op that ended before this opset.
OLDEST_PROBED = 9


def candidates() -> dict[str, list[str]]:
    names = defaultdict(set, {domain: set(ops.split()) for domain, ops in OWN_OPS.items()})
    for schema in [*onnx.defs.get_all_schemas(), *schemas()]:
        names[schema.domain].add(schema.name)
    return {domain: sorted(names[domain]) for domain in sorted(names)}


def converts(judge: Judge, domain: str, op: str, opset: int) -> bool:
    """A bare node is refused for many reasons, of which only one says that the op is unknown."""
    message = judge.verdict(bare_node(domain, op, [onnx.TensorProto.FLOAT], {"": 17, domain: opset}))[
        "message"
    ]
    unknown = message.partition("No conversion rule found for operations: ")[2].split()
    return (f"{domain}.{op}" if domain else f"{op}-{opset}") not in [name.rstrip(",") for name in unknown]


def works(judge: Judge, op: str, opset: int, dtype: str) -> bool | None:
    """None if there is no model to ask with."""
    trial = probe(op, opset, element_type(dtype))
    return None if trial is None else judge.verdict(trial)["outcome"] in ("loads", "runs")


def limits(judge: Judge, schema: Any, opset: int, readable: frozenset[str]) -> Limits:
    if not schema.inputs:
        return {}
    allowed = dtypes_of(schema.inputs[0].types) & readable
    # An old version that ONNX has no test of is taken to be as the next that it has.
    for asked in range(opset, NEWEST_OPSET + 1):
        answers = {dtype: works(judge, schema.name, asked, dtype) for dtype in in_order(allowed)}
        if any(answer is not None for answer in answers.values()):
            break
    # Where no dtype works, something else about the model is refused.
    if True not in answers.values() or False not in answers.values():
        return {}
    return {schema.inputs[0].type_str: frozenset(dtype for dtype in allowed if answers[dtype] is not False)}


def standard_spans(judge: Judge, op: str, readable: frozenset[str]) -> list[Span]:
    spans: list[Span] = []
    for opset in range(1, NEWEST_OPSET + 1):
        if not onnx.defs.has(op, opset):
            continue
        # One opset stands for all at which the op has the same version.
        probed = max(opset, OLDEST_PROBED)
        schema = onnx.defs.get_schema(op, probed)
        probed = max(schema.since_version, OLDEST_PROBED)
        if converts(judge, "", op, onnx.defs.get_schema(op, opset).since_version):
            is_probed = schema.since_version <= opset
            extend(
                spans,
                opset,
                [limits(judge, schema, probed, readable) if is_probed else {}],
                opset == NEWEST_OPSET,
            )
    # It reads most ops at opsets that do not define them yet.
    if spans and converts(judge, "", op, 1):
        spans[0].first = 1
    return spans


def spans_of(judge: Judge, domain: str, op: str, readable: frozenset[str]) -> list[Span]:
    if not domain and onnx.defs.has(op):
        return standard_spans(judge, op, readable)
    spans: list[Span] = []
    extend(spans, 1, [{}] if converts(judge, domain, op, 1 if domain else 17) else [], is_newest=True)
    return spans


def main() -> None:
    with closing(Judge("openvino")) as judge:
        readable = frozenset(dtype for dtype in ASKABLE if works(judge, "Identity", NEWEST_OPSET, dtype))
        text = (
            "# OpenVINO's ops. Written by tools/generate_openvino_target.py. Do not edit.\n"
            "format-version = 1\n"
            f'version = "{packages()["openvino"][0].split("==")[1]}"\n'
            f"dtypes = {json.dumps(in_order(readable))}\n"
        )
        for domain, ops in candidates().items():
            lines = [op_text(op, spans) for op in ops if (spans := spans_of(judge, domain, op, readable))]
            if lines:
                text += f"\n[{domain_key(domain)}.ops]\n{''.join(lines)}"
    OUTPUT.write_text(text)


if __name__ == "__main__":
    main()
