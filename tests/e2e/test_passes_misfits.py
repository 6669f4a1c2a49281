"""Nodes that bear the name of an op which passes rewrite, and that no schema vouches for."""

import onnx
import pytest
from onnx import TensorProto, helper

STANDARD = sorted({schema.name for schema in onnx.defs.get_all_schemas() if schema.domain == ""})
KNOWN_TO_LITE = [
    "MakeViewlessTensor",
    "_ReduceFromModelParallelRegion",
    "ScaledMaskedSoftmax",
    "rot90",
    "NPUDeformableConv2d",
    "LinearWithGradAccumulationAndAsyncCommunication",
    "MMCVModulatedDeformConv2d",
]
# The nodes' domain, and the model's imports.
PLACES = {
    "before-any-op": ("", {"": 0}),
    "before-most-ops": ("", {"": 1}),
    "after-some-ops": ("", {"": 21}),
    "no-import": ("", {"other": 1}),
    "other-domain": ("other", {"": 21, "other": 1}),
}


def misfits(domain, imports, inputs):
    ops = STANDARD + KNOWN_TO_LITE
    nodes = [helper.make_node(op, inputs, [op], domain=domain) for op in ops]
    image = [1, 2, 4, 4]
    graph = helper.make_graph(
        nodes,
        "misfits",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, image)],
        [helper.make_tensor_value_info(op, TensorProto.FLOAT, None) for op in ops],
        [helper.make_tensor("w", TensorProto.INT64, [1], [1])],
    )
    opsets = [helper.make_opsetid(*each) for each in imports.items()]
    return helper.make_model(graph, ir_version=10, opset_imports=opsets)


def assert_passes_keep_the_outputs(rpc, path):
    assert rpc.call("model/check", path=path, target="mindspore-lite")["counts"]["error"] > 0
    for entry in rpc.call("pass/list", path=path)["passes"]:
        call = entry["name"] + {"convert-opset": ":to=23", "set-ir-version": ":to=11"}.get(entry["name"], "")
        result = rpc.call("pass/preview", path=path, passes=[call], brief=True)
        assert [each for each in result["introduced"] if each["code"] == "unresolved-output"] == [], call


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    "inputs", [[], [""], ["x"], ["w"], ["", "w"], ["x", ""], ["x", "w"], ["w"] * 7], ids=str
)
def test_no_pass_takes_a_node_for_what_it_is_not(rpc, save, place, inputs):
    assert_passes_keep_the_outputs(rpc, save(misfits(*PLACES[place], inputs)))


def test_an_op_that_is_declared_anew_is_left_alone(rpc, save, tmp_path):
    declared = (f'[[op]]\nname = "{op}"\ninputs = []\noutputs = [{{ name = "y" }}]\n' for op in STANDARD)
    (tmp_path / "graphlens.toml").write_text("".join(declared))
    assert_passes_keep_the_outputs(rpc, save(misfits("", {"": 21}, [])))


def test_a_node_that_breaks_the_schema_of_a_later_opset_is_left_alone(rpc, save):
    def lowered(inputs):
        model = onnx.parser.parse_model(f"""<ir_version: 8, opset_import: ["" : 10]>
            g (float[2, 2] x, int32[2, 2] at) => (float[2, 2] y) {{ y = GatherElements({inputs}) }}""")
        return "GatherD" in str(rpc.call("pass/preview", path=save(model), passes=["lite-inputs"])["origins"])

    assert (lowered("x, at"), lowered("x")) == (True, False)
