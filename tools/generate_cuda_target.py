"""Writes the kernels of the target `onnxruntime-cuda`, from onnxruntime's own table of them.

usage: ./dev python tools/generate_cuda_target.py ONNXRUNTIME_SOURCE/docs/OperatorKernels.md
"""

import itertools
import re
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import onnx
from onnx_dtypes import dtypes_of
from onnxruntime_facts import ROOT, schemas
from target_text import OPEN_END, Limits, Span, domain_key, extend, op_text

OUTPUT = ROOT / "frontends/targets/onnxruntime/onnxruntime-cuda.kernels.toml"
OpName = tuple[str, str]


@dataclass
class Kernel:
    first: int
    last: int
    limits: Limits

    def serves(self, since: int) -> bool:
        """A kernel with no last version serves only the form of its op that came at its first."""
        return self.first == since or self.first < since <= self.last < OPEN_END


def kernels_of(page: str, provider: str) -> dict[OpName, list[Kernel]]:
    """A row has the op (unless it is that of the row above), its ports, its opsets and its dtypes."""
    table = page.split(f"## Operators implemented by {provider}\n")[1].split("\n## ")[0]
    kernels = defaultdict(list)
    domain = op = ""
    for row in table.splitlines():
        if heading := re.search(r"Operator Domain:\*\* \*(.+?)\*", row):
            domain = "" if heading[1] == "ai.onnx" else heading[1]
        cells = row.split("|")
        if len(cells) != 6 or not (opsets := [int(number) for number in re.findall(r"\d+", cells[3])]):
            continue
        op = cells[1] or op
        listed = re.findall(r"\*\*(\w+)\*\* = ([^<]*)", cells[4])
        limits = {name: dtypes_of(types.strip().split(", ")) for name, types in listed}
        kernels[domain, op].append(Kernel(opsets[0], OPEN_END if "+" in cells[3] else opsets[-1], limits))
    return kernels


def forms_of(schema: Any, own: list[Kernel], on_cpu: list[Kernel]) -> list[Limits]:
    since = schema.since_version
    allowed = {limit.type_param_str: dtypes_of(limit.allowed_type_strs) for limit in schema.type_constraints}
    forms = [
        {
            name: dtypes & allowed[name]
            for name, dtypes in kernel.limits.items()
            if dtypes and name in allowed and not allowed[name] <= dtypes
        }
        for kernel in own
        if kernel.serves(since)
    ]
    if forms or schema.domain or any(kernel.serves(since) for kernel in on_cpu):
        return forms
    # What neither provider has a kernel for becomes an initializer, or is replaced by its function body.
    standard: Any = onnx.defs.has(schema.name, since) and onnx.defs.get_schema(schema.name, since)
    has_body = standard and (standard.has_function or standard.has_context_dependent_function)
    return [{}] if has_body or schema.name == "Constant" else []


def spans_of(versions: list[Any], own: list[Kernel], on_cpu: list[Kernel]) -> list[Span]:
    spans: list[Span] = []
    for schema, later in itertools.zip_longest(versions, versions[1:]):
        forms = [] if schema.deprecated else forms_of(schema, own, on_cpu)
        for opset in range(schema.since_version, later.since_version if later else schema.since_version + 1):
            extend(spans, opset, forms, later is None)
    return spans


def main() -> None:
    page = Path(sys.argv[1]).read_text()
    own, on_cpu = kernels_of(page, "CUDAExecutionProvider"), kernels_of(page, "CPUExecutionProvider")
    text = "# onnxruntime's CUDA kernels. Written by tools/generate_cuda_target.py. Do not edit.\n"
    text += "format-version = 1\n"
    for domain, of_domain in itertools.groupby(schemas(), lambda schema: schema.domain):
        ops = [
            op_text(op, spans)
            for op, versions in itertools.groupby(of_domain, lambda schema: schema.name)
            if (spans := spans_of(list(versions), own[domain, op], on_cpu[domain, op]))
        ]
        if ops:
            text += f"\n[{domain_key(domain)}.ops]\n{''.join(ops)}"
    OUTPUT.write_text(text)


if __name__ == "__main__":
    main()
