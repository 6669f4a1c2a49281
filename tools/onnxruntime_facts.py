"""What the installed onnxruntime says of its ops, in graphlens's terms."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import onnx
from onnx_dtypes import DTYPES
from onnxruntime.capi import _pybind_state

ROOT = Path(__file__).resolve().parent.parent


def dtypes_of(type_strings: Iterable[str]) -> frozenset[str]:
    """The dtypes of the tensors among types such as "tensor(float)"."""
    wanted = set(type_strings)
    return frozenset(
        ours for theirs, ours in DTYPES.items() if wanted & {f"tensor({theirs})", f"sparse_tensor({theirs})"}
    )


def in_order(dtypes: frozenset[str]) -> list[str]:
    return [name for name in DTYPES.values() if name in dtypes]


def element_type(dtype: str) -> int:
    """The dtype's number in TensorProto."""
    name = next(theirs for theirs, ours in DTYPES.items() if ours == dtype)
    return int(onnx.TensorProto.DataType.Value(name.upper()))


def schemas() -> list[Any]:
    """Every version of every op that a model may hold, in a stable order."""
    found = [
        schema for schema in _pybind_state.get_all_operator_schema() if ".internal." not in schema.domain
    ]
    return sorted(found, key=lambda schema: (schema.domain, schema.name, schema.since_version))


def cpu_kernels() -> list[Any]:
    return [
        kernel for kernel in _pybind_state.get_all_opkernel_def() if kernel.provider == "CPUExecutionProvider"
    ]
