"""Reads what `model/sizes` answers, and asks onnxruntime the same."""

import numpy as np
import onnx
import onnxruntime

onnxruntime.set_default_logger_severity(4)


def bind(answer, shapes):
    """Each symbol's size in these input shapes."""
    return {symbol: shapes[places[0][0]][places[0][1]] for symbol, places in answer["symbols"].items()}


def broken(answer, sizes):
    """The first condition that the sizes break, or None."""
    scope = {"__builtins__": {}, "min": min, "max": max}
    return next((c for c in answer["conditions"] if not eval(c["holds"], scope, sizes)), None)


def shapes_at(model, answer, sizes):
    shapes = {
        value.name: [d.dim_value for d in value.type.tensor_type.shape.dim] for value in model.graph.input
    }
    for symbol, places in answer["symbols"].items():
        for name, axis in places:
            shapes[name][axis] = sizes[symbol]
    return shapes


class Runtime:
    def __init__(self, model):
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.intra_op_num_threads = 1
        options.enable_mem_reuse = False
        self.session = onnxruntime.InferenceSession(model.SerializeToString(), options)
        self.dtypes = {
            value.name: onnx.helper.tensor_dtype_to_np_dtype(value.type.tensor_type.elem_type)
            for value in model.graph.input
        }

    def runs(self, shapes):
        try:
            self.session.run(
                None, {name: np.ones(shape, self.dtypes[name]) for name, shape in shapes.items()}
            )
        except Exception:
            return False
        return True
