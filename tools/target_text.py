"""A target's table of ops, and its text in a target file."""

import json
from dataclasses import dataclass

from onnx_dtypes import in_order

OPEN_END = 2**31 - 1

# The dtypes that a kernel takes, by type parameter. One that is not listed takes all that its op does.
Limits = dict[str, frozenset[str]]


@dataclass
class Span:
    """The opsets over which an op has the same kernels."""

    first: int
    last: int
    kernels: list[Limits]


def extend(spans: list[Span], opset: int, kernels: list[Limits], is_newest: bool) -> None:
    """Adds the next opset. What holds at the newest is taken to hold from there on."""
    last = OPEN_END if is_newest else opset
    if spans and spans[-1].kernels == kernels and spans[-1].last + 1 == opset:
        spans[-1].last = last
    elif kernels:
        spans.append(Span(opset, last, kernels))


def domain_key(domain: str) -> str:
    return f'domains."{domain}"' if domain else "domains.default"


def kernel_text(span: Span, limits: Limits) -> str:
    fields = [f"min-opset = {span.first}"] if span.first > 1 else []
    if span.last != OPEN_END:
        fields.append(f"max-opset = {span.last}")
    if limits:
        listed = ", ".join(f"{name} = {json.dumps(in_order(dtypes))}" for name, dtypes in limits.items())
        fields.append(f"dtypes = {{ {listed} }}")
    return f"{{ {', '.join(fields)} }}" if fields else "true"


def op_text(name: str, spans: list[Span]) -> str:
    forms = [kernel_text(span, limits) for span in spans for limits in span.kernels] or ["false"]
    if len(forms) == 1:
        return f"{name} = {forms[0]}\n"
    return f"{name} = [\n" + "".join(f"  {form},\n" for form in forms).replace("  true,", "  {},") + "]\n"
