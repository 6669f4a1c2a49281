"""What graphlens infers for a model's values, and how that compares with real tensors."""

import re

import numpy as np


def inferred_values(rpc, path, node_count, **options):
    """By name, each output of the main graph's nodes, with its dtype and shape."""
    values = {}
    batch = 50
    for first in range(0, node_count, batch):
        positions = range(first, min(first + batch, node_count))
        started = [rpc.start("model/node", path=path, name=f"main#{at}", **options) for at in positions]
        for request in started:
            values |= {value["name"]: value for value in rpc.finish(request)["outputs"] if value["name"]}
    return values


def symbols_of(graph, shapes):
    """The size that each of the inputs' symbols stands for. One that stands for two sizes is left out."""
    sizes = {}
    for value in graph.input:
        for dim, size in zip(value.type.tensor_type.shape.dim, shapes.get(value.name, ()), strict=False):
            if dim.dim_param:
                sizes.setdefault(dim.dim_param, set()).add(size)
    return {symbol: found.pop() for symbol, found in sizes.items() if len(found) == 1}


def evaluate(dim, symbols):
    """The number that a dimension comes to, or None if it is unknown or has a symbol that no input has."""
    if not isinstance(dim, str):
        return dim
    for symbol in sorted(symbols, key=len, reverse=True):
        dim = re.sub(rf"(?<![\w.]){re.escape(symbol)}(?![\w.])", str(symbols[symbol]), dim)
    if not re.fullmatch(r"(min|max|[-+*/(), \d])+", dim):
        return None
    return eval(dim, {"__builtins__": {}, "min": min, "max": max})


def contradiction(value, tensor, symbols):
    """How the inferred type is wrong about a real tensor, or None."""
    dtype = "string" if tensor.dtype.kind in "OUS" else np.dtype(tensor.dtype).name
    shape = value["shape"]
    wrong_shape = shape is not None and (
        len(shape) != tensor.ndim
        or any(
            evaluate(dim, symbols) not in (None, size) for dim, size in zip(shape, tensor.shape, strict=True)
        )
    )
    if wrong_shape or value["dtype"] not in (None, dtype):
        return f"{value['name']}: inferred {value['dtype']}{shape}, computed {dtype}{list(tensor.shape)}"
    return None


def contradicts(ours, theirs):
    """Of two shapes in which None is unknown."""
    if ours is None or theirs is None:
        return False
    return len(ours) != len(theirs) or any(
        None not in (a, b) and a != b for a, b in zip(ours, theirs, strict=True)
    )
