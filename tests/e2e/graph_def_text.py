"""Nodes of a GraphDef in text form, which need not be valid."""

import json

import numpy as np
from harness import ROOT


class Raw(str):
    """An attribute's value in protobuf's text form."""


FLOAT, INT, LONG, BOOL, STRING = (
    Raw(f"type: DT_{name}") for name in ["FLOAT", "INT32", "INT64", "BOOL", "STRING"]
)


def dims_text(dims):
    return " ".join(f"dim {{ size: {size} }}" for size in dims)


def shape(*dims):
    return Raw(f"shape {{ {dims_text(dims)} }}")


def func(name):
    return Raw(f'func {{ name: "{name}" }}')


def value_text(value):
    if isinstance(value, list):
        return f"list {{ {' '.join(map(value_text, value))} }}"
    field = {Raw: None, bool: "b", int: "i", str: "s"}[type(value)]
    return f"{field}: {json.dumps(value)}" if field else value


def node(name, op, /, *inputs, **attributes):
    fields = [f'name: "{name}" op: "{op}"', *(f'input: "{source}"' for source in inputs)]
    fields += [
        f'attr {{ key: "{key}" value {{ {value_text(value)} }} }}' for key, value in attributes.items()
    ]
    return f"node {{ {' '.join(fields)} }}\n"


def floats(name, op, *inputs, **attributes):
    return node(name, op, *inputs, T=FLOAT, **attributes)


def given(name, *dims, dtype=FLOAT):
    return node(name, "Placeholder", dtype=dtype, shape=shape(*dims))


def const(name, dims, data, *inputs, dtype=FLOAT, stated=None):
    value = Raw(f"tensor {{ d{dtype} tensor_shape {{ {dims_text(dims)} }} {data} }}")
    return node(name, "Const", *inputs, dtype=stated or dtype, value=value)


def ints(name, values, *inputs):
    data = " ".join(f"int_val: {number}" for number in np.ravel(values))
    return const(name, np.shape(values), data, *inputs, dtype=INT)


def catalogue_rows():
    lines = (ROOT / "frontends/tensorflow/ops/registered_ops.inc").read_text().splitlines()
    return [line[1:-2] for line in lines if line[0] == '"']
