"""Builds a model of one node, drawing its dtypes, and which of its inputs are constant."""

import random
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
import onnx
from onnx import helper, numpy_helper

from tests.trials.trial import Array, is_valid, stamp

T = TypeVar("T")
# Those that every tool can be fed, by ONNX's names.
DTYPES = {"float": "float32", "double": "float64", "float16": "float16", "bool": "bool"} | {
    f"{kind}{bits}": f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)
}


class Variant:
    def __init__(self, op: str, opset: int, rng: random.Random) -> None:
        self.op, self.opset, self.rng = op, opset, rng
        self.schema = onnx.defs.get_schema(op, opset)
        self.dtype = self.dtype_of(0)
        self.attributes: dict[str, Any] = {}
        self.outputs = 1
        self.feeds: dict[str, Array] = {}
        self._inputs: list[str] = []
        self._values: dict[str, Array] = {}

    def pick(self, *choices: T) -> T:
        return self.rng.choice(choices)

    def chance(self, probability: float = 0.5) -> bool:
        return self.rng.random() < probability

    def dtype_of(self, port: int) -> str:
        """One that the schema allows the input. Half the time it is float32, if that is allowed."""
        types = self.schema.inputs[port].types
        allowed = [ours for theirs, ours in DTYPES.items() if f"tensor({theirs})" in types]
        return "float32" if "float32" in allowed and self.chance(0.6) else self.pick(*allowed)

    def shape(self, lowest_rank: int = 1, highest_rank: int = 5) -> list[int]:
        return [self.pick(1, 2, 2, 3, 4) for _ in range(self.rng.randint(lowest_rank, highest_rank))]

    def image(self, *spatial_ranks: int) -> list[int]:
        spatial = [self.pick(6, 7, 8) for _ in range(self.pick(*(spatial_ranks or (1, 2, 2, 2, 3))))]
        return [self.pick(1, 2), self.pick(2, 4, 6), *spatial]

    def broadcast(self, shape: Sequence[int]) -> list[int]:
        """A shape that broadcasts to this one."""
        return [self.pick(size, size, 1) for size in shape[self.pick(0, self.rng.randint(0, len(shape))) :]]

    def spell(self, axis: int, rank: int) -> int:
        """The axis, counted from the end at times."""
        return axis - rank if self.opset >= 11 and self.chance(0.3) else axis

    def axis(self, rank: int) -> int:
        return self.spell(self.rng.randrange(rank), rank)

    def axes(self, rank: int) -> list[int]:
        chosen = sorted(self.rng.sample(range(rank), self.rng.randint(1, rank)))
        return [self.spell(axis, rank) for axis in chosen]

    def has(self, attribute: str) -> bool:
        return attribute in self.schema.attributes

    def state(self, **attributes: Any) -> None:
        """States those of the attributes that the op has at this opset."""
        self.attributes |= {name: value for name, value in attributes.items() if self.has(name)}

    def vary(self, **choices: Sequence[Any]) -> None:
        """Leaves each attribute out, or states one of its choices."""
        self.state(**{name: self.pick(*values) for name, values in choices.items() if self.chance()})

    def add(self, values: Any, dtype: str = "int64", constant: float = 0.75) -> None:
        """The next input, which is an initializer with this probability."""
        name = f"x{len(self._inputs)}"
        self._inputs.append(name)
        self._values[name] = np.asarray(values, dtype)
        if not self.chance(constant):
            self.feeds[name] = self._values[name]

    def skip(self) -> None:
        self._inputs.append("")

    def data(
        self, shape: Sequence[int], dtype: str = "", constant: float = 0, low: float = -2, high: float = 2
    ) -> None:
        """The next input, of random values. Integers are from 1 to 3."""
        dtype = dtype or self.dtype
        numbers = np.random.default_rng(self.rng.getrandbits(32))
        if dtype.startswith("float"):
            self.add(numbers.uniform(low, high, shape), dtype, constant)
        else:
            self.add(numbers.integers(*((0, 2) if dtype == "bool" else (1, 4)), shape), dtype, constant)

    def weight(self, shape: Sequence[int], dtype: str = "", low: float = -2) -> None:
        self.data(shape, dtype, 0.75, low)

    def indices(self, shape: Sequence[int], size: int, dtype: str = "int64") -> None:
        lowest = -size if self.opset >= 11 and self.chance(0.3) else 0
        numbers = np.random.default_rng(self.rng.getrandbits(32))
        self.add(numbers.integers(lowest, size, shape), dtype, 0.5)

    def argument(self, name: str, values: Any, dtype: str = "int64") -> None:
        """What is an attribute at older opsets, and the next input at newer ones."""
        if self.has(name):
            self.attributes[name] = values
        else:
            self.add(values, dtype)

    def model(self) -> onnx.ModelProto | None:
        """None if ONNX's checker does not accept what was drawn."""
        try:
            model = onnx.shape_inference.infer_shapes(self._model({}), strict_mode=True)
        except onnx.shape_inference.InferenceError:
            return None
        outputs, model = model.graph.output, self._model(self.feeds)
        # A run-time input may decide an output's sizes, and a batch may be left open.
        is_open = any(array.ndim < 2 for name, array in self.feeds.items() if name != "x0")
        if self.chance(0.15) and "x0" in self.feeds and self.feeds["x0"].ndim > 1:
            model.graph.input[0].type.tensor_type.shape.dim[0].dim_param = "batch"
            is_open = True
        for declared, inferred in zip(model.graph.output, outputs, strict=True):
            declared.CopyFrom(inferred)
            for dim in declared.type.tensor_type.shape.dim:
                if is_open or dim.dim_param:
                    dim.Clear()
        return model if is_valid(model) else None

    def _model(self, feeds: dict[str, Array]) -> onnx.ModelProto:
        outputs = [f"y{i}" for i in range(self.outputs)]
        inputs = [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(array.dtype), array.shape)
            for name, array in feeds.items()
        ]
        graph = helper.make_graph(
            [helper.make_node(self.op, self._inputs, outputs, "node", **self.attributes)],
            "variant",
            inputs,
            [onnx.ValueInfoProto(name=name) for name in outputs],
            [
                numpy_helper.from_array(array, name)
                for name, array in self._values.items()
                if name not in feeds
            ],
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", self.opset)])
        stamp(model)
        return model
