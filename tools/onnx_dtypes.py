"""ONNX's name of each dtype, and ours."""

from collections.abc import Iterable

import onnx

DTYPES = {
    "float": "float32",
    "double": "float64",
    "float16": "float16",
    "bfloat16": "bfloat16",
    "float8e4m3fn": "float8_e4m3fn",
    "float8e4m3fnuz": "float8_e4m3fnuz",
    "float8e5m2": "float8_e5m2",
    "float8e5m2fnuz": "float8_e5m2fnuz",
    "float8e8m0": "float8_e8m0fnu",
    "float4e2m1": "float4_e2m1fn",
    **{f"{kind}{bits}": f"{kind}{bits}" for kind in ("int", "uint") for bits in (2, 4, 8, 16, 32, 64)},
    **{name: name for name in ("bool", "string", "complex64", "complex128")},
    "float6e2m3": "float6_e2m3fn",
    "float6e3m2": "float6_e3m2fn",
}
# Those that the installed onnx can make a model of.
ASKABLE = frozenset(ours for theirs, ours in DTYPES.items() if hasattr(onnx.TensorProto, theirs.upper()))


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
