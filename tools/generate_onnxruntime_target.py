"""Writes the target `onnxruntime` from the installed onnxruntime's CPU kernels, and from trial sessions."""

import itertools
import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import onnx
import onnxruntime
from onnx import helper
from onnxruntime_facts import ROOT, cpu_kernels, dtypes_of, element_type, in_order, schemas

OUTPUT = ROOT / "frontends/targets/onnxruntime/onnxruntime.toml"
OPEN_END = 2**31 - 1
# Gone before kernels are chosen: the first becomes an initializer, and the optimiser drops the others.
NEEDS_NO_KERNEL = {"Constant", "Identity", "Dropout"}
TOLERATED = [
    "unsorted-nodes",
    "missing-opset",
    "duplicate-initializer",
    "initializer-not-input",
    "untyped-output",
    "stale-shape",
    "constant-dtype",
    "op-outside-opset",
]

# The dtypes that a kernel takes, by type parameter. One that is not listed takes all that its op does.
Limits = dict[str, frozenset[str]]


@dataclass
class Span:
    """The opsets over which an op has the same kernels."""

    first: int
    last: int
    kernels: list[Limits]


def refusal(model: onnx.ModelProto) -> str:
    """Why no session can be made; empty if one can."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    try:
        onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # Its errors share no other base.
        return str(error)
    return ""


def one_node_model(
    op: str, dtypes: list[str], opsets: dict[str, int], ir_version: int = 8
) -> onnx.ModelProto:
    inputs = [
        helper.make_tensor_value_info(f"x{i}", element_type(dtype), None) for i, dtype in enumerate(dtypes)
    ]
    node = helper.make_node(op, [value.name for value in inputs], ["y"])
    graph = helper.make_graph([node], "trial", inputs, [onnx.ValueInfoProto(name="y")])
    imports = [helper.make_opsetid(domain, version) for domain, version in opsets.items()]
    return helper.make_model(graph, opset_imports=imports, ir_version=ir_version)


def highest(model_at: Callable[[int], onnx.ModelProto]) -> int:
    return next(version for version in range(64, 0, -1) if not refusal(model_at(version)))


def highest_opset(domain: str) -> int:
    return highest(lambda version: one_node_model("Identity", ["float32"], {"": 13, domain: version}))


def allowed_by(schema: Any) -> Limits:
    return {limit.type_param_str: dtypes_of(limit.allowed_type_strs) for limit in schema.type_constraints}


def serves(kernel: Any, since: int) -> bool:
    """onnxruntime's rule: a kernel with no last version serves only the form that came at its first."""
    first, last = kernel.version_range
    return bool(first == since or first < since <= last < OPEN_END)


def expansion(schema: Any, opset: int) -> list[Limits]:
    """Where it has no kernel, onnxruntime runs the op's function body, if there is one."""
    if not onnx.defs.has(schema.name, schema.domain):
        return []
    try:
        standard: Any = onnx.defs.get_schema(schema.name, schema.since_version, schema.domain)
    except onnx.defs.SchemaError:
        return []
    if standard.has_context_dependent_function:
        return [{}]
    if not standard.has_function:
        return []
    # A fixed body needs the same kernels whatever the node is like, so one trial for each dtype settles it.
    allowed = allowed_by(schema)
    ports = [port.typeStr for port in schema.inputs if port.option.name != "Optional"]
    if len(set(ports)) != 1:
        return [{}]
    trials = {
        dtype: one_node_model(schema.name, [dtype] * len(ports), {"": opset}) for dtype in allowed[ports[0]]
    }
    return [
        {
            ports[0]: frozenset(
                dtype for dtype, model in trials.items() if "NOT_IMPLEMENTED" not in refusal(model)
            )
        }
    ]


def join(a: Limits, b: Limits) -> Limits | None:
    """One kernel that takes just what the two do, if there is one."""
    for wide, narrow in ((a, b), (b, a)):
        if all(narrow[name] <= wide[name] for name in wide):
            return wide
    differing = [name for name in a if a[name] != b[name]]
    return {name: a[name] | b[name] for name in a} if len(differing) == 1 else None


def simplify(kernels: list[Limits], allowed: Limits) -> list[Limits]:
    pending = [
        {name: kernel.get(name, dtypes) & dtypes for name, dtypes in allowed.items()} for kernel in kernels
    ]
    pending.sort(key=lambda kernel: [in_order(dtypes) for dtypes in kernel.values()])
    kept: list[Limits] = []
    while pending:
        kernel = pending.pop(0)
        partner = next((other for other in kept if join(kernel, other) is not None), None)
        if partner is None:
            kept.append(kernel)
        else:
            kept.remove(partner)
            pending.insert(0, join(kernel, partner) or {})
    limited = [
        {name: dtypes for name, dtypes in kernel.items() if dtypes != allowed[name]} for kernel in kept
    ]
    return [kernel for kernel in limited if all(kernel.values())]


def spans_of(versions: list[Any], kernels: list[Any], newest_opset: int) -> list[Span]:
    spans: list[Span] = []
    ends = [schema.since_version - 1 for schema in versions[1:]] + [OPEN_END]
    for schema, last in zip(versions, ends, strict=True):
        if schema.deprecated or schema.since_version > newest_opset:
            continue
        own = [
            {name: dtypes_of(types) for name, types in kernel.type_constraints.items()}
            for kernel in kernels
            if serves(kernel, schema.since_version)
        ]
        # A function body expands only at the opsets at which its own ops are as it expects them.
        for opset in range(schema.since_version, min(last, newest_opset) + 1):
            expanded: list[Limits] = [{}] if schema.name in NEEDS_NO_KERNEL else expansion(schema, opset)
            forms = simplify(own + expanded, allowed_by(schema))
            end = last if opset == newest_opset else opset
            if spans and spans[-1].kernels == forms and spans[-1].last + 1 == opset:
                spans[-1].last = end
            elif forms:
                spans.append(Span(opset, end, forms))
    return spans


def kernel_text(span: Span, limits: Limits) -> str:
    fields = [f"min-opset = {span.first}"] if span.first > 1 else []
    if span.last != OPEN_END:
        fields.append(f"max-opset = {span.last}")
    if limits:
        listed = ", ".join(f"{name} = {json.dumps(in_order(dtypes))}" for name, dtypes in limits.items())
        fields.append(f"dtypes = {{ {listed} }}")
    return f"{{ {', '.join(fields)} }}" if fields else "true"


def op_text(name: str, spans: list[Span]) -> str:
    forms = [kernel_text(span, limits) for span in spans for limits in span.kernels]
    if len(forms) == 1:
        return f"{name} = {forms[0]}\n"
    return f"{name} = [\n" + "".join(f"  {form},\n" for form in forms) + "]\n"


def domain_text(domain: str, domain_schemas: list[Any], kernels: dict[tuple[str, str], list[Any]]) -> str:
    key = f'domains."{domain}"' if domain else "domains.default"
    newest = highest_opset(domain)
    text = f"\n[{key}]\nmax-opset = {newest}\n\n[{key}.ops]\n"
    for name, versions in itertools.groupby(domain_schemas, lambda schema: schema.name):
        if spans := spans_of(list(versions), kernels[domain, name], newest):
            text += op_text(name, spans)
    return text


def main() -> None:
    kernels = defaultdict(list)
    for kernel in cpu_kernels():
        kernels[kernel.domain, kernel.op_name].append(kernel)
    newest_ir = highest(lambda version: one_node_model("Identity", ["float32"], {"": 13}, version))
    text = (
        "# onnxruntime's CPU provider. Written by tools/generate_onnxruntime_target.py. Do not edit.\n"
        "format-version = 1\n"
        f'version = "{onnxruntime.__version__}"\n'
        f"max-ir-version = {newest_ir}\n"
        "inlines-functions = true\n"
        'converts = { float16 = "float32" }\n'
        f"tolerates = {json.dumps(TOLERATED)}\n"
    )
    for domain, domain_schemas in itertools.groupby(schemas(), lambda schema: schema.domain):
        text += domain_text(domain, list(domain_schemas), kernels)
    OUTPUT.write_text(text)


if __name__ == "__main__":
    main()
