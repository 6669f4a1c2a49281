"""Each fault of a TensorFlow graph gives one diagnostic, and TensorFlow itself judges each fixture."""

import importlib
import json
import sys
from dataclasses import dataclass

import numpy as np
import pytest
from google.protobuf import text_format
from graph_def_text import (
    BOOL,
    FLOAT,
    INT,
    LONG,
    STRING,
    Raw,
    catalogue_rows,
    const,
    floats,
    func,
    given,
    ints,
    node,
    shape,
)
from graph_defs import faults_in
from harness import ROOT


def function(name, arguments, body, result, dtype=FLOAT):
    ports = " ".join(f'input_arg {{ name: "{argument}" {FLOAT} }}' for argument in arguments)
    signature = f'signature {{ name: "{name}" {ports} output_arg {{ name: "out" {dtype} }} }}'
    nodes = body.replace("node {", "node_def {")
    return f'function {{ {signature} {nodes} ret {{ key: "out" value: "{result}" }} }}\n'


X = given("x", 2, 3)
P = given("p", dtype=BOOL)
SWITCH = X + P + floats("s", "Switch", "x", "p")
LIBRARY = "library {{ {} }}\n".format(
    function("product", "ab", floats("m", "MatMul", "a", "b"), "m:product:0")
    + function("first", "ab", floats("i", "Identity", "a"), "i:output:0")
)


def conv(image=(1, 8, 8, 4), weights=(3, 3, 4, 6), op="Conv2D", **changes):
    attributes = {"strides": [1, 1, 1, 1], "padding": "VALID"} | changes
    return given("x", *image) + given("w", *weights) + floats("y", op, "x", "w", **attributes)


def with_ints(op, *operands, **attributes):
    names = [f"c{position}" for position in range(len(operands))]
    return X + "".join(map(ints, names, operands)) + floats("y", op, "x", *names, **attributes)


def with_second(op, *dims, **attributes):
    return X + given("w", *dims) + floats("y", op, "x", "w", **attributes)


def call(name, *dims, inputs=("x", "w"), result=FLOAT):
    types = [FLOAT] * len(inputs)
    return (
        X
        + given("w", *dims)
        + node("y", "PartitionedCall", *inputs, Tin=types, Tout=[result], f=func(name))
        + LIBRARY
    )


def branch(predicate, then, otherwise):
    """Neither x nor its copy fits 'product'."""
    ports = {"Tcond": BOOL, "Tin": [FLOAT, FLOAT], "Tout": [FLOAT]}
    named = {"then_branch": func(then), "else_branch": func(otherwise)}
    return X + predicate + node("y", "If", "p", "x", "x", **ports, **named) + LIBRARY


def repeat(goes_on):
    """A loop whose body does not fit x."""
    answer = const("c", [], f"bool_val: {json.dumps(goes_on)}", dtype=BOOL)
    library = function("asks", "a", answer, "c:output:0", BOOL)
    library += function("squares", "a", floats("m", "MatMul", "a", "a"), "m:product:0")
    return (
        X
        + node("y", "While", "x", T=[FLOAT], cond=func("asks"), body=func("squares"))
        + f"library {{ {library} }}"
    )


def is_size(size):
    return floats("n", "Size", "x") + ints("c", size) + node("p", "Equal", "n", "c", T=INT)


def variable(*dims):
    return node("v", "VarHandleOp", dtype=FLOAT, shape=shape(*dims), shared_name="v")


def loop(**changes):
    """Counts to 3."""
    nodes = {
        "start": ints("start", 0),
        "limit": ints("limit", 3),
        "enter": node("enter", "Enter", "start", T=INT, frame_name="count"),
        "bound": node("bound", "Enter", "limit", T=INT, frame_name="count", is_constant=True),
        "now": node("now", "Merge", "enter", "next", T=INT, N=2),
        "below": node("below", "Less", "now", "bound", T=INT),
        "more": node("more", "LoopCond", "below"),
        "branch": node("branch", "Switch", "now", "more", T=INT),
        "body": node("body", "Identity", "branch:1", T=INT),
        "one": ints("one", 1, "^body"),
        "sum": node("sum", "AddV2", "body", "one", T=INT),
        "next": node("next", "NextIteration", "sum", T=INT),
        "y": node("y", "Exit", "branch", T=INT),
    }
    return "".join((nodes | changes).values())


def matrix_loop(body, **changes):
    """The counting loop, which also carries 'x' as 'state'. `body` makes 'made' of that and of 'w'."""
    inner = {"frame_name": "count"}
    return (
        given("x", 2, 3)
        + loop(y=floats("y", "Exit", "fork"), **changes)
        + floats("start_state", "Enter", "x", **inner)
        + floats("both", "Merge", "start_state", "again", N=2)
        + floats("fork", "Switch", "both", "more")
        + floats("state", "Identity", "fork:1")
        + const("w", [4, 3], "float_val: 1", "^state")
        + body
        + floats("again", "NextIteration", "made")
    )


@dataclass
class Fault:
    code: str
    text: str
    says: str
    node: str = "y"


FAULTS = {
    "misspelt op": Fault("unknown-op", X + floats("y", "Rellu", "x"), "did you mean 'Relu'"),
    "removed op": Fault("opset-mismatch", X + floats("y", "TopK", "x", k=1), "removed in version 7"),
    "input too few": Fault("arity", X + floats("y", "AddV2", "x"), "takes 2 (x, y)"),
    "input too many": Fault("arity", X + floats("y", "Relu", "x", "x"), "has 2 inputs"),
    "list shorter than N": Fault("arity", X + floats("y", "AddN", "x", "x", N=3), "3 by 'N'"),
    "list longer than its types": Fault("arity", X + node("y", "IdentityN", "x", "x", T=[FLOAT]), "1 by 'T'"),
    "no N": Fault("missing-attribute", X + floats("y", "AddN", "x"), "'N'"),
    "misspelt attribute": Fault(
        "missing-attribute", conv().replace('"padding"', '"paddng"'), "is 'paddng' a misspelling"
    ),
    "attribute of another kind": Fault("invalid-attribute", conv(strides=1), "must be a list"),
    "integer for a boolean": Fault(
        "invalid-attribute", with_second("MatMul", 3, 2, transpose_a=0), "transpose_a"
    ),
    "string not allowed": Fault("invalid-attribute", conv(padding="FULL"), "'SAME', 'VALID'"),
    "below the minimum": Fault("invalid-attribute", floats("y", "AddN", N=0), "at least 1"),
    "list too short": Fault(
        "invalid-attribute",
        given("x", 1, 4, 4, 1) + floats("y", "MaxPool", "x", ksize=[2, 2], strides=[1] * 4, padding="SAME"),
        "has length 2",
    ),
    "stride of 0": Fault("invalid-attribute", conv(strides=[1, 0, 1, 1]), "positive"),
    "no explicit paddings": Fault("invalid-attribute", conv(padding="EXPLICIT"), "needs 8 numbers"),
    "no dtype": Fault("invalid-dtype", given("y", 2, dtype=Raw("type: DT_INVALID")), "names no dtype"),
    "dtype not allowed": Fault(
        "type-mismatch", given("x", 2, dtype=STRING) + node("y", "Relu", "x", T=STRING), "is string"
    ),
    "input against T": Fault(
        "type-mismatch", X + node("y", "Relu", "x", T=INT) + floats("z", "Neg", "y"), "'T' calls for int32"
    ),
    "input against a default": Fault(
        "type-mismatch",
        X + given("c", 1, dtype=LONG) + floats("y", "Reshape", "x", "c"),
        "'Tshape' calls for int32",
    ),
    "input against a fixed dtype": Fault("type-mismatch", X + node("y", "LogicalNot", "x"), "takes bool"),
    "Const against its value": Fault(
        "type-mismatch",
        const("y", [], "float_val: 1", stated=INT) + floats("z", "Neg", "y"),
        "its value is float32",
    ),
    "frozen variable": Fault(
        "type-mismatch",
        X + const("v", [2, 3], "float_val: 1") + floats("y", "Assign", "v", "x"),
        "needs a reference",
    ),
    "read of another dtype": Fault(
        "type-mismatch", variable(2) + node("y", "ReadVariableOp", "v", dtype=INT), "holds float32"
    ),
    "write of another shape": Fault(
        "shape-mismatch", X + variable(2) + node("y", "AssignVariableOp", "v", "x", dtype=FLOAT), "[2]"
    ),
    "size below -1": Fault("invalid-shape", given("y", 2, -3), "-3"),
    "stated size overflows": Fault("tensor-size", given("y", 2**40, 2**40), "overflows"),
    "stored size overflows": Fault("tensor-size", const("y", [2**40, 2**40], "float_val: 1"), "overflows"),
    "computed size overflows": Fault(
        "tensor-size",
        ints("c", [2**30] * 3) + const("v", [], "float_val: 1") + floats("y", "Fill", "c", "v"),
        "overflows",
    ),
    "content too short": Fault(
        "tensor-size",
        const("y", [4], r'tensor_content: "\0\0\0\0"') + X + floats("z", "AddV2", "x", "y"),
        "holds 4",
    ),
    "stated shape": Fault(
        "shape-mismatch", X + floats("y", "Neg", "x", _output_shapes=[shape(2, 4)]), "as float32[2, 4]"
    ),
    "stated shapes too few": Fault(
        "invalid-attribute", with_ints("Unpack", num=2, _output_shapes=[shape(3)]), "2 outputs"
    ),
    "stated shapes empty": Fault(
        "invalid-attribute", X + floats("y", "Neg", "x", _output_shapes=[]), "only 0"
    ),
    "no such port": Fault("unresolved-input", X + floats("y", "Neg", "x:1"), "x:1"),
    "no such control input": Fault("unresolved-input", X + floats("y", "Neg", "x", "^gone"), "gone"),
    "ring of control inputs": Fault(
        "cycle", X + floats("y", "Neg", "x", "^z") + node("z", "NoOp", "^y"), "itself"
    ),
    "control input first": Fault(
        "input-order", X + given("w", 1) + floats("y", "Relu", "^w", "x"), "control input"
    ),
    "broadcast": Fault(
        "shape-mismatch", with_second("AddV2", 4) + floats("z", "AddV2", "y", "w"), "second is 4"
    ),
    "product": Fault("shape-mismatch", with_second("MatMul", 3, 4, transpose_b=True), "sizes 3 and 4 differ"),
    "batch product": Fault(
        "shape-mismatch",
        given("x", 2, 3, 4) + given("w", 5, 4, 3) + floats("y", "BatchMatMulV2", "x", "w"),
        "the batch",
    ),
    "einsum": Fault("shape-mismatch", with_second("Einsum", 4, 5, N=2, equation="ab,bc->ac"), "'b'"),
    "bias": Fault("shape-mismatch", with_second("BiasAdd", 2), "channels"),
    "channels": Fault("shape-mismatch", conv(weights=(3, 3, 3, 6)), "expect 3"),
    "groups": Fault("shape-mismatch", conv(weights=(3, 3, 2, 5)), "2 groups"),
    "depthwise channels": Fault(
        "shape-mismatch", conv(weights=(3, 3, 2, 1), op="DepthwiseConv2dNative"), "channels"
    ),
    "image without a batch": Fault("shape-mismatch", conv(image=(8, 8, 4)), "needs rank 4"),
    "window too large": Fault("shape-mismatch", conv(image=(1, 1, 8, 4)), "has only 1"),
    "reshape": Fault("shape-mismatch", with_ints("Reshape", [4, 2]), "6 elements cannot become 8"),
    "reshape with a rest": Fault("shape-mismatch", with_ints("Reshape", [-1, 4]), "not a multiple of 4"),
    "reshape with two open sizes": Fault("invalid-shape", with_ints("Reshape", [-1, -1]), "more than one"),
    "squeeze": Fault("shape-mismatch", with_ints("Squeeze", squeeze_dims=[-1]), "is 3, not 1"),
    "squeeze no such axis": Fault(
        "invalid-attribute", with_ints("Squeeze", squeeze_dims=[2]), "squeeze_dims 2"
    ),
    "expand": Fault("shape-mismatch", with_ints("ExpandDims", 3), "axis 3"),
    "transpose": Fault("shape-mismatch", with_ints("Transpose", [0, 2, 1]), "the rank"),
    "transpose twice": Fault("shape-mismatch", with_ints("Transpose", [1, 1]), "twice"),
    "reduce": Fault("shape-mismatch", with_ints("Sum", [2]), "axis 2"),
    "pad": Fault("shape-mismatch", with_ints("Pad", [[1, 1]], Tpaddings=INT), "one row for each axis"),
    "slice": Fault("shape-mismatch", with_ints("Slice", [0, 2], [1, 2], Index=INT), "does not lie within"),
    "index": Fault(
        "shape-mismatch", with_ints("StridedSlice", [2], [3], [1], Index=INT, shrink_axis_mask=1), "index 2"
    ),
    "step of 0": Fault("invalid-shape", with_ints("StridedSlice", [0], [1], [0], Index=INT), "none may be 0"),
    "split": Fault(
        "shape-mismatch", X + ints("c", 1) + floats("y", "Split", "c", "x", num_split=2), "2 equal parts"
    ),
    "split by sizes": Fault(
        "shape-mismatch", with_ints("SplitV", [1, 1], 1, num_split=2, Tlen=INT), "add up to 2"
    ),
    "unpack": Fault("shape-mismatch", with_ints("Unpack", num=3), "one for each output"),
    "pack": Fault("shape-mismatch", with_second("Pack", 3, 2, N=2), "one shape"),
    "concat": Fault(
        "shape-mismatch",
        X + given("w", 2, 4) + ints("c", 0) + floats("y", "ConcatV2", "x", "w", "c", N=2),
        "has 4",
    ),
    "top k": Fault("shape-mismatch", with_ints("TopKV2", 4), "top 4"),
    "missing function": Fault("unknown-op", call("gone", 3, 2), "'gone'"),
    "argument too few": Fault("subgraph-signature", call("product", 3, 2, inputs=["x"]), "'product' has 2"),
    "result of another dtype": Fault("type-mismatch", call("product", 3, 2, result=INT), "has float32"),
    "arguments that do not fit": Fault("shape-mismatch", call("product", 4, 2), "sizes 3 and 4 differ"),
    "no branch fits": Fault("shape-mismatch", branch(P, "product", "product"), "sizes 3 and 2 differ"),
    "the taken branch does not fit": Fault(
        "shape-mismatch", branch(is_size(6), "product", "first"), "sizes 3 and 2"
    ),
    "the loop's body does not fit": Fault("shape-mismatch", repeat(True), "sizes 3 and 2 differ"),
    "predicate is a vector": Fault(
        "control-flow", X + given("p", 1, dtype=BOOL) + floats("y", "Switch", "x", "p"), "scalar"
    ),
    "predicate is a float": Fault(
        "control-flow", X + given("p") + floats("y", "Switch", "x", "p"), "takes bool"
    ),
    "exit without enter": Fault("control-flow", X + floats("y", "Exit", "x"), "no Enter"),
    "enter into another frame": Fault(
        "control-flow",
        loop(bound=node("bound", "Enter", "limit", T=INT, frame_name="other")),
        "frame 'other'",
        "below",
    ),
    "value that does not enter": Fault("control-flow", loop(one=ints("one", 1)), "outside every loop", "sum"),
    "value that does not exit": Fault(
        "control-flow", loop(y=node("y", "AddV2", "branch", "limit", T=INT)), "frame 'count'"
    ),
    "back edge of another dtype": Fault(
        "type-mismatch",
        loop(
            next=node("cast", "Cast", "sum", SrcT=INT, DstT=FLOAT) + floats("next", "NextIteration", "cast")
        ),
        "float32",
        "now",
    ),
    "fault that feeds its own next iteration": Fault(
        "shape-mismatch",
        matrix_loop(floats("product", "MatMul", "state", "w") + floats("made", "Neg", "product")),
        "[2, 3]",
        "product",
    ),
    "loop without NextIteration": Fault(
        "cycle", loop(next=node("next", "Identity", "sum", T=INT)), "itself", "now"
    ),
    "loop without Merge": Fault(
        "cycle", loop(now=node("now", "AddV2", "enter", "next", T=INT)), "no Merge", "now"
    ),
}

SOUND = {
    "loop": loop(),
    "misfit in a loop that is never entered": matrix_loop(
        floats("made", "MatMul", "state", "w"), limit=ints("limit", 0)
    ),
    # The product runs only once the first iteration has made the state [2, 4].
    "state that fits a later iteration": matrix_loop(
        node("is_first", "Less", "body", "one", T=INT)
        + floats("choice", "Switch", "state", "is_first")
        + floats("widened", "MatMul", "choice:1", "w", transpose_b=True)
        + floats("product", "MatMul", "choice", "w")
        + floats("back", "MatMul", "product", "w", transpose_b=True)
        + floats("made", "Merge", "back", "widened", N=2)
    ),
    "groups": conv(weights=(3, 3, 2, 6)),
    "call": call("product", 3, 2),
    "branch for other shapes": branch(P, "product", "first"),
    "branch that is not taken": branch(is_size(5), "product", "first"),
    "loop without trips": repeat(False),
    "merged branches": SWITCH
    + floats("m", "Merge", "s", "s:1", N=2)
    + floats("t", "Switch", "m", "p")
    + floats("y", "AddV2", "t", "s"),
    "trigger after both branches": SWITCH
    + floats("a", "Neg", "s")
    + floats("b", "Neg", "s:1")
    + node("t", "ControlTrigger", "^a", "^b")
    + floats("y", "Neg", "x", "^t"),
    "assignment": X
    + node("v", "VariableV2", dtype=FLOAT, shape=shape(2, 3))
    + floats("y", "Assign", "v", "x"),
    "private attribute": X + floats("y", "Relu", "x", _note="mine"),
    "one value fills a Const": const("y", [2**10, 2**10], "float_val: 1"),
    "empty reshape": given("x", 0, 3) + ints("c", [-1, 5]) + floats("y", "Reshape", "x", "c"),
    "unequal shapes compared": with_second("Equal", 4, incompatible_shape_error=False),
}

NEVER_RUN = {
    "both outputs": SWITCH + floats("y", "AddV2", "s", "s:1") + floats("z", "Neg", "y"),
    "two switches": SWITCH
    + node("q", "Identity", "p", T=BOOL)
    + floats("t", "Switch", "x", "q")
    + floats("y", "AddV2", "s", "t:1"),
    "control input": SWITCH + floats("a", "Neg", "s:1") + floats("y", "Neg", "s", "^a"),
    "nested on itself": SWITCH + floats("t", "Switch", "s:1", "p") + floats("y", "Neg", "t"),
    "past an inner merge": SWITCH
    + given("q", dtype=BOOL)
    + floats("t", "Switch", "s:1", "q")
    + floats("m", "Merge", "t", "t:1", N=2)
    + floats("y", "AddV2", "m", "s"),
}


def versioned(text, producer=27):
    return f"{text}versions {{ producer: {producer} }}\n"


@pytest.fixture
def faults(rpc, tmp_path):
    """The errors and warnings of a graph."""

    def faults_of(text, producer=27):
        path = tmp_path / "graph.pbtxt"
        path.write_text(versioned(text, producer))
        return faults_in(rpc.call("model/check", path=path))

    return faults_of


def places(diagnostics):
    return [(found["severity"], found["code"], found["node"]) for found in diagnostics]


def runs(tf, text, flag=False):
    """Whether TensorFlow imports the graph, and computes 'y' as it stands."""
    config = tf.ConfigProto()
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    config.graph_options.optimizer_options.opt_level = tf.OptimizerOptions.L0
    try:
        with tf.Graph().as_default() as graph, tf.Session(config=config) as session:
            tf.import_graph_def(text_format.Parse(versioned(text), tf.GraphDef()), name="")
            inputs = [op.outputs[0] for op in graph.get_operations() if op.type == "Placeholder"]
            feeds = {tensor: np.full(tensor.shape, flag, tensor.dtype.as_numpy_dtype) for tensor in inputs}
            last = graph.get_operation_by_name("y")
            session.run(last.outputs or last, feeds)
    except (ValueError, tf.errors.OpError):
        return False
    return True


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_a_fault_gives_one_error(faults, tf, fault):
    found = faults(fault.text)
    assert places(found) == [("error", fault.code, fault.node)]
    assert fault.says in found[0]["message"]
    assert not runs(tf, fault.text)


@pytest.mark.parametrize("text", SOUND.values(), ids=SOUND)
def test_a_sound_graph_has_no_fault(faults, tf, text):
    assert faults(text) == []
    assert runs(tf, text)


@pytest.mark.parametrize("text", NEVER_RUN.values(), ids=NEVER_RUN)
def test_a_node_that_needs_both_branches_gets_one_warning(faults, tf, text):
    found = faults(text)
    assert places(found) == [("warning", "control-flow", "y")]
    assert "'p' to be both true and false" in found[0]["message"]
    assert not runs(tf, text, False)
    assert not runs(tf, text, True)


def test_frames_nest(faults):
    def enter(name, source, frame):
        return floats(name, "Enter", source, frame_name=frame)

    nested = (
        X
        + enter("a", "x", "outer")
        + enter("b", "a", "inner")
        + floats("c", "Exit", "b")
        + floats("d", "Exit", "c")
    )
    assert faults(nested) == []
    assert places(faults(nested + floats("e", "Exit", "d"))) == [("error", "control-flow", "e")]
    assert places(faults(nested + enter("e", "x", "inner"))) == [("error", "control-flow", "e")]
    assert places(faults(nested + enter("e", "x", ""))) == [("error", "control-flow", "e")]


def test_a_branch_need_not_fit_the_shapes_that_never_take_it(faults, rpc, tmp_path):
    def guarded(predicate, *dims):
        branch = floats("s", "Switch", "x", "p") + floats("y", "Squeeze", "s:1", squeeze_dims=[0])
        return given("x", *dims) + predicate + branch

    assert faults(guarded(is_size(1), 2)) == []
    switched_off = const("p", [], "bool_val: false", dtype=BOOL)
    assert places(faults(guarded(switched_off, 2))) == [("error", "shape-mismatch", "y")]

    assert faults(guarded(P, -1)) == []
    found = rpc.call("model/check", path=tmp_path / "graph.pbtxt", inputShapes={"x": [2]})["diagnostics"]
    assert ("warning", "shape-mismatch", "y") in places(found)


def test_a_window_just_past_the_image_is_one_warning(faults):
    assert places(faults(conv(image=(1, 2, 2, 4), padding="VALID"))) == [("warning", "shape-mismatch", "y")]
    assert faults(conv(image=(1, 3, 3, 4), padding="VALID")) == []


def test_an_attribute_that_the_op_lacks_is_a_warning(faults):
    (found,) = faults(with_second("MatMul", 3, 2, transpose_c=True))
    assert places([found]) == [("warning", "invalid-attribute", "y")]
    assert "did you mean 'transpose_a'" in found["message"]


def test_a_function_names_outputs_by_port(faults):
    def library(source, result):
        body = floats("m", "Neg", "a") + floats("n", "Neg", source)
        return X + f"library {{ {function('f', 'a', body, result)} }}"

    assert faults(library("m:y:0", "n:y:0")) == []
    for source in ["m", "m:output:0", "m:y:1"]:
        assert places(faults(library(source, "n:y:0"))) == [("error", "unresolved-input", "n")]
    assert places(faults(library("m:y:0", "n"))) == [("error", "unresolved-output", None)]


def test_a_colocation_with_no_node_is_one_warning(faults, tf):
    text = (
        X
        + floats("y", "Neg", "x", _class=["loc:@gone"])
        + floats("z", "Neg", "y", _class=["loc:@gone", "loc:@x"])
    )
    assert places(faults(text)) == [("warning", "invalid-attribute", "y")]
    assert not runs(tf, text)
    assert faults(text.replace("gone", "x")) == []


def test_a_custom_op_is_an_error_until_it_is_declared(faults, tmp_path):
    text = X + node("y", "Swirl", "x") + floats("z", "AddV2", "y", "y:1")
    assert places(faults(text)) == [("error", "unknown-op", "y")]
    head = '[[op]]\nname = "Swirl"\ninputs = [{ name = "x" }]\n'
    ports = 'outputs = [{ name = "a", shape = "x" }, { name = "b", shape = ["x[0]", %d] }]'
    for size, expected in [(1, []), (4, [("error", "shape-mismatch", "z")])]:
        (tmp_path / "graphlens.toml").write_text(head + ports % size)
        assert places(faults(text)) == expected


def test_squeeze_obeys_squeeze_dims_and_not_axis(faults, rpc, tmp_path):
    (found,) = faults(given("x", 1, 3, 1) + floats("y", "Squeeze", "x", axis=[0], squeeze_dims=[2]))
    assert places([found]) == [("warning", "invalid-attribute", "y")]
    assert rpc.call("model/node", path=tmp_path / "graph.pbtxt", name="y")["outputs"][0]["shape"] == [1, 3]


def test_the_graphs_version_decides_what_old_forms_mean(faults):
    product = given("x") + floats("y", "MatMul", "x", "x")
    assert faults(product, producer=21) == []
    assert places(faults(product, producer=22)) == [("error", "shape-mismatch", "y")]
    assert faults(FAULTS["removed op"].text, producer=6) == []


def test_a_number_of_ports_that_lies_is_one_error(faults):
    for count in [2**40, -1]:
        assert places(faults(with_ints("Unpack", num=count))) == [("error", "invalid-attribute", "y")]


def test_the_catalogue_is_what_tensorflow_registers(tf, monkeypatch):
    monkeypatch.setattr(sys, "path", [str(ROOT / "tools"), *sys.path])
    generator = importlib.import_module("generate_tensorflow_ops")
    rows = set(generator.OUTPUT.read_text().splitlines(keepends=True))
    assert [op.name for op in generator.registered_ops() if generator.row(op) not in rows] == []


def test_every_registered_op_is_known_and_survives_bare_nodes(faults, tf):
    names = [row.split("|")[0] for row in catalogue_rows()]
    assert set(names) >= {name for name in dir(tf.raw_ops) if name[0].isupper()}
    found = faults("".join(node(f"n{position}", name) for position, name in enumerate(names)), producer=0)
    assert {diagnostic["code"] for diagnostic in found} == {"arity", "missing-attribute"}


def test_the_shared_cases_get_their_verdicts(rpc, shared):
    folder = shared / "cases/tensorflow"
    for case in json.loads((folder / "cases.json").read_text()):
        found = rpc.call("model/check", path=folder / case["file"])["diagnostics"]
        assert places(entry for entry in found if entry["severity"] != "info") == places(case["expect"]), (
            case["case"]
        )
