import pytest
import sketches
from equivalence import apply_and_verify

IMAGE = "float32[1, 2, 3, 4]"


@pytest.fixture
def layouts(rpc, tmp_path):
    """Of each node of a sketch after the pass: "inputs -> outputs", with origins where they differ."""

    def spell(ports):
        pairs = ((port.get("layout") or "unset", port.get("originLayout") or "unset") for port in ports)
        return " ".join(layout if layout == origin else f"{layout}/{origin}" for layout, origin in pairs)

    def infer(sketch):
        path = sketches.save(sketch, tmp_path, "ge")
        output = apply_and_verify(rpc, path, "infer-layouts", tmp_path / "after.txt")["output"]
        nodes = (rpc.call("model/node", path=output, name=name) for name in sketches.parse(sketch))
        return {
            node["name"]: f"{spell(node['inputs'])} -> {spell(node['outputs'])}".strip() for node in nodes
        }

    return infer


@pytest.mark.parametrize(
    ("inputs", "output", "expected"),
    [
        (["ND", "NHWC", "NCHW"], "ND", "NHWC NHWC NCHW -> NHWC"),
        (["ND", "NHWC", "ND"], "NCHW", "NCHW NHWC NCHW -> NCHW"),
        (["NC1HWC0/NCHW", "ND", "ND"], "ND", "NC1HWC0/NCHW NCHW NCHW -> NCHW"),
        (["NHWC", "FRACTAL_Z/ND", "ND"], "ND", "NHWC FRACTAL_Z/ND NHWC -> NHWC"),
        (["NHWC/ND", "ND", "ND"], "ND", "NHWC NHWC NHWC -> NHWC"),
        (["ND", "ND", "ND"], "ND", "ND ND ND -> ND"),
    ],
)
def test_the_rule_within_a_node(layouts, inputs, output, expected):
    sketch = f"x: {IMAGE} = Data()\ny: {IMAGE}/{output} = AddN(x, x, x) N=3, layouts={inputs}"
    assert layouts(sketch)["y"] == expected


def test_an_unset_port_stays_unset(layouts):
    sketch = 'x: float32[2, 2] = Data()\ny = MatMul(x, x) layouts=["NCHW", "ND", ""]'
    assert layouts(sketch)["y"] == "NCHW NCHW unset -> NCHW"


def test_where_a_layout_stops(layouts):
    assert layouts(f"""
        x: {IMAGE}/NCHW = Data()
        scale: float32[] = Data() index=1
        scaled = Mul(x, scale)
        locked = Neg(scaled) _format_locked=True
        flat: float32[1, 24] = Flatten(scaled)
        row: float32[24] = Squeeze(flat)
        out = NetOutput(scaled, row, ^locked)
    """) == {
        "x": "-> NCHW",
        "scale": "-> ND",
        "scaled": "NCHW NCHW -> NCHW",
        "locked": "ND -> ND",
        "flat": "NCHW -> NCHW",
        "row": "ND -> ND",
        "out": "NCHW ND ->",
    }
