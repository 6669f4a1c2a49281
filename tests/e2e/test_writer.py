"""What `apply`, `fix` and `extract` share: the ONNX writer."""

import json
import re
import resource

import numpy as np
import onnx
import pytest
from equivalence import Original, corpus, parse
from harness import RpcError, memory_bound
from onnx import TensorProto, helper, numpy_helper

NET = """g (float[512] x) => (float[512] y) {
  [copy] t = Identity(x)
  [scale] u = Mul(t, v)
  [shift] y = Add(u, w)
}"""
# It changes no model that has no shapes to set.
NO_CHANGE = "set-input-shapes"


def net():
    """Its weights are too large for the reader to keep."""
    model = parse(NET)
    for name, start in (("v", 0), ("w", 512)):
        model.graph.initializer.append(numpy_helper.from_array(np.arange(512, dtype="f") + start, name))
    return model


def save_external(model, path, **options):
    path.parent.mkdir(exist_ok=True)
    onnx.save(model, path, save_as_external_data=True, size_threshold=0, **options)
    return path


def apply(rpc, path, output, passes="eliminate-identity", **params):
    return rpc.call("pass/apply", path=path, passes=[passes], output=output, **params)


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def assert_written_as_it_was(rpc, path, output):
    result = apply(rpc, path, output, NO_CHANGE, force=True)
    assert result["steps"] == []
    if "notWritten" in result:
        # No pass runs on such a model.
        assert re.search("cycle|two producers", result["skipped"][0]["reason"])
        return
    has_data = len(result["files"]) > 1
    before, after = (
        onnx.load(each, load_external_data=has_data).SerializeToString() for each in (path, output)
    )
    assert after == before, path.name


@pytest.mark.parametrize("path", [path for path, _ in corpus()], ids=lambda path: path.stem)
def test_an_unchanged_model_of_the_corpus_is_written_as_it_was(rpc, tmp_path, path):
    assert_written_as_it_was(rpc, path, tmp_path / "out.onnx")


def test_an_unchanged_broken_model_is_written_as_it_was(rpc, shared, tmp_path, subtests):
    folder = shared / "cases" / "onnx"
    for case in json.loads((folder / "cases.json").read_text()):
        if all(expected["code"] != "unreadable-model" for expected in case["expect"]):
            with subtests.test(case["case"]):
                assert_written_as_it_was(rpc, folder / case["file"], tmp_path / "out.onnx")


def messages_in(message):
    yield message
    for field, value in message.ListFields():
        if field.message_type is not None:
            for item in value if field.is_repeated else [value]:
                yield from messages_in(item)


def test_fields_that_the_ir_lacks_are_kept_around_a_change(rpc, save, tmp_path):
    model = net()
    model.model_version, model.domain = 7, "example"
    graph = model.graph
    graph.node[2].CopyFrom(helper.make_node("LeakyRelu", ["u"], ["y"], "act", alpha=0.5))
    graph.input[0].type.denotation = "TENSOR"
    graph.input[0].type.tensor_type.shape.dim[0].denotation = "DATA_FEATURE"
    graph.initializer[1].CopyFrom(helper.make_tensor("w", TensorProto.INT64, [512], range(512)))
    values, indices = numpy_helper.from_array(np.ones(1, "f"), "s"), numpy_helper.from_array(np.zeros(1, "q"))
    graph.sparse_initializer.append(helper.make_sparse_tensor(values, indices, [4]))
    model.training_info.add().algorithm.name = "step"
    for message in list(messages_in(model)):
        if hasattr(message, "doc_string"):
            message.doc_string = "remark"
        if hasattr(message, "metadata_props"):
            message.metadata_props.add(key="k", value="v")
    for message in list(messages_in(model)):
        message.MergeFromString(b"\xc2\x3e\x06future")  # Field 1000, which ONNX does not have.

    apply(rpc, save(model), tmp_path / "out.onnx")
    del graph.node[0]
    graph.node[0].input[0] = "x"
    assert onnx.load(tmp_path / "out.onnx").SerializeToString() == model.SerializeToString()


def test_weights_are_streamed(new_daemon, save, tmp_path):
    size = 200 << 20
    model = parse(NET.replace("512", str(size // 8)))
    for name in "vw":
        model.graph.initializer.add(name=name, data_type=TensorProto.FLOAT, dims=[size // 8])
        model.graph.initializer[-1].raw_data = name.encode() * (size // 2)
    daemon = new_daemon()
    daemon.run("apply", save(model), "eliminate-identity", "-o", tmp_path / "out.onnx", code=0)

    assert daemon.json("daemon", "status")["memory"]["peak"] < memory_bound(size / 3e6)
    assert onnx.load(tmp_path / "out.onnx").graph.initializer == model.graph.initializer


@pytest.mark.parametrize("folder", ["from", "new/folder"])
@pytest.mark.parametrize(
    "options", [{"location": "poids é.bin"}, {"all_tensors_to_one_file": False}], ids=str
)
def test_an_output_owns_its_weights(rpc, save, tmp_path, options, folder):
    path = save_external(net(), tmp_path / "from" / "net.onnx", **options)
    originals = list(path.parent.iterdir())
    output = tmp_path / folder / "out.onnx"
    result = apply(rpc, path, output)
    assert result["files"] == [
        {"path": str(output), "bytes": output.stat().st_size},
        {"path": f"{output}.data", "bytes": 4096},
    ]
    for file in originals:
        file.write_bytes(bytes(4096))
    Original(save(net())).assert_same_meaning(output)


def test_weights_move_out_and_in(cli, save, tmp_path):
    model = net()
    model.graph.initializer.append(numpy_helper.from_array(np.ones(2, "f"), "small"))
    model.graph.initializer.append(helper.make_tensor("varints", TensorProto.INT64, [900], range(900)))
    path, output = save(model), tmp_path / "out.onnx"
    said = cli.run("apply", path, NO_CHANGE, "-o", output, "--external-data", "always", code=0).out
    assert "out.onnx (" in said
    assert "out.onnx.data (" in said
    stored = onnx.load(output, load_external_data=False).graph.initializer
    assert [each.name for each in stored if each.external_data] == ["v", "w", "varints"]
    Original(path).assert_same_meaning(output)

    result = cli.json("apply", output, NO_CHANGE, "-o", output, "--force", "--external-data", "never")
    assert result["removedFiles"] == [f"{output}.data"]
    assert files_in(tmp_path) == ["model.onnx", "out.onnx"]
    for written, given in zip(onnx.load(output).graph.initializer, model.graph.initializer, strict=True):
        np.testing.assert_array_equal(numpy_helper.to_array(written), numpy_helper.to_array(given))
    assert "always" in cli.run("fix", path, "-o", tmp_path / "x.onnx", "--external-data", "yes", code=2).err


def test_weights_that_a_pass_makes_go_with_the_others(rpc, tmp_path):
    model = net()
    model.graph.node.insert(0, helper.make_node("Neg", ["w"], ["negative"]))
    model.graph.node[-1].input[1] = "negative"
    path = save_external(model, tmp_path / "net.onnx", location="weights.bin")
    result = apply(rpc, path, tmp_path / "out.onnx", "simplify")
    assert result["files"][0]["bytes"] < 1000
    assert result["files"][1]["bytes"] == 4096
    Original(path).assert_same_meaning(tmp_path / "out.onnx")


def test_the_weights_of_training_info_are_taken_along(rpc, tmp_path):
    path = save_external(net(), tmp_path / "net.onnx", location="weights.bin")
    model = onnx.load(path, load_external_data=False)
    model.training_info.add().algorithm.initializer.append(model.graph.initializer.pop())
    path.write_bytes(model.SerializeToString())
    apply(rpc, path, tmp_path / "out.onnx", NO_CHANGE)
    (tmp_path / "weights.bin").unlink()
    (weight,) = onnx.load(tmp_path / "out.onnx").training_info[0].algorithm.initializer
    assert numpy_helper.to_array(weight, str(tmp_path)).tolist() == list(range(512, 1024))


def test_a_tensor_whose_data_is_lost_is_not_given_other_data(rpc, tmp_path):
    path = save_external(net(), tmp_path / "from" / "net.onnx", location="weights.bin")
    (path.parent / "weights.bin").rename(tmp_path / "weights.bin")
    with pytest.raises(RpcError, match="the tensor 'v' is stored in"):
        apply(rpc, path, tmp_path / "out.onnx")
    assert apply(rpc, path, path.parent / "out.onnx")["errors"] > 0


def test_other_data_of_that_name_is_never_replaced(cli, tmp_path):
    path = save_external(net(), tmp_path / "from" / "net.onnx", location="weights.bin")
    (tmp_path / "to").mkdir()
    (tmp_path / "to" / "weights.bin").write_bytes(b"\1" * 4096)
    cli.run("fix", path, "-o", tmp_path / "to" / "out.onnx", "--force", code=0)
    assert files_in(tmp_path / "to") == ["out.onnx", "out.onnx.data", "weights.bin"]
    assert (tmp_path / "to" / "weights.bin").read_bytes() == b"\1" * 4096
    Original(path).assert_same_meaning(tmp_path / "to" / "out.onnx")


def test_a_model_can_be_written_beside_one_in_a_cache_of_links(rpc, tmp_path):
    blob = save_external(net(), tmp_path / "blobs" / "net.onnx", location="weights.bin")
    snapshot = tmp_path / "snapshot"
    snapshot.mkdir()
    for name in ("net.onnx", "weights.bin"):
        (snapshot / name).symlink_to(f"../blobs/{name}")
    assert apply(rpc, snapshot / "net.onnx", snapshot / "out.onnx")["errors"] == 0
    Original(blob).assert_same_meaning(snapshot / "out.onnx")


def test_a_part_takes_only_its_own_data(rpc, tmp_path):
    path = save_external(net(), tmp_path / "from" / "net.onnx", location="weights.bin")
    rpc.call("model/extract", path=path, inputs=["u"], output=tmp_path / "to" / "part.onnx")
    assert files_in(tmp_path / "to") == ["part.onnx", "part.onnx.data"]
    assert (tmp_path / "to" / "part.onnx.data").stat().st_size == 2048
    (weight,) = onnx.load(tmp_path / "to" / "part.onnx").graph.initializer
    assert numpy_helper.to_array(weight).tolist() == list(range(512, 1024))


def test_the_output_cannot_be_the_file_of_weights(rpc, tmp_path):
    path = save_external(net(), tmp_path / "net.onnx", location="weights.bin")
    with pytest.raises(RpcError, match="keeps its weights under that name"):
        apply(rpc, path, tmp_path / "weights.bin", force=True)
    assert (tmp_path / "weights.bin").stat().st_size == 4096


def test_data_outside_the_models_folder_is_not_copied(rpc, tmp_path):
    path = save_external(net(), tmp_path / "from" / "net.onnx", location="weights.bin")
    (path.parent / "weights.bin").rename(tmp_path / "weights.bin")
    model = onnx.load(path, load_external_data=False)
    for tensor in model.graph.initializer:
        tensor.external_data[0].value = "../weights.bin"
    path.write_bytes(model.SerializeToString())
    result = apply(rpc, path, tmp_path / "a" / "b" / "out.onnx")
    assert result["errors"] > 0
    assert files_in(tmp_path / "a") == ["b/out.onnx"]


@pytest.mark.parametrize("command", [["apply", "simplify"], ["fix"], ["extract", "--outputs", "u"]], ids=str)
def test_nothing_is_replaced_without_force(cli, save, tmp_path, command):
    path, output = save(net()), tmp_path / "out.onnx"
    output.write_text("mine")
    args = [command[0], path, *command[1:], "-o", output]
    assert "use --force" in cli.run(*args, code=2).err
    assert output.read_text() == "mine"
    cli.run(*args, "--force", code=0)
    onnx.checker.check_model(output)


def test_the_output_may_be_the_input(rpc, save):
    path = save(net())
    path.chmod(0o600)
    original = Original(save(net(), "copy.onnx"))
    apply(rpc, path, path, force=True)
    original.assert_same_meaning(path)
    assert rpc.call("model/info", path=path)["nodes"] == 2
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_reader_of_the_old_file_is_not_disturbed(rpc, save, tmp_path):
    output, link = tmp_path / "out.onnx", tmp_path / "link.onnx"
    output.write_text("old")
    link.symlink_to(output)
    with output.open() as reader:
        apply(rpc, save(net()), link, force=True)
        assert (link.is_symlink(), output.read_text()) == (False, "old")
        apply(rpc, save(net()), output, force=True)
        assert reader.read() == "old"


def test_a_write_that_fails_midway_leaves_the_old_file(new_daemon, save, tmp_path):
    path, output = save(net()), tmp_path / "out.onnx"
    output.write_text("old")
    daemon = new_daemon()
    pid = daemon.json("daemon", "start")["pid"]
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (3000, 3000))
    assert "File too large" in daemon.run("fix", path, "-o", output, "--force", code=2).err
    assert (files_in(tmp_path), output.read_text()) == (["model.onnx", "out.onnx"], "old")
    assert daemon.json("daemon", "status")["pid"] == pid


def test_places_that_cannot_be_written(cli, save, tmp_path):
    path = save(net())
    assert "it is a folder" in cli.run("fix", path, "-o", tmp_path, "--force", code=2).err
    assert "Not a directory" in cli.run("fix", path, "-o", path / "out.onnx", code=2).err


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("-", "not a stream"),
        ("x.ort", "onnxruntime's own format"),
        ("X.TFLITE", "TensorFlow Lite"),
        ("x.om", "Ascend's compiler"),
        ("x.onnx.gz", "compressed"),
        ("x.air", "a GE graph"),
        ("saved_model.pb", "a TensorFlow model"),
        ("x.svg", "graphlens view"),
        ("x/", "not a folder"),
    ],
)
def test_a_name_that_promises_something_else_is_refused(cli, save, tmp_path, name, cause):
    path = save(net())
    for command in (["apply", path, "sort"], ["fix", path], ["extract", path, "--outputs", "u"]):
        assert cause in cli.run(*command, "-o", name, cwd=tmp_path, code=2).err
    if name != "x.svg":
        cli.run("view", path, "-o", name, cwd=tmp_path, code=2)
    assert [each.name for each in tmp_path.iterdir()] == ["model.onnx"]


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("out.onnxtxt", "onnxtxt"),
        ("out.textproto", "textproto"),
        ("OUT.PBTXT", "textproto"),
        ("out.json", "json"),
    ],
)
@pytest.mark.filterwarnings("ignore:The onnxtxt format")
def test_text_outputs(rpc, save, tmp_path, name, form):
    model = net()
    model.graph.initializer[0].raw_data = np.linspace(1e-9, 1 / 3, 512, dtype="f").tobytes()
    path = save(model)
    apply(rpc, path, tmp_path / name)
    Original(path).assert_same_meaning(save(onnx.load(tmp_path / name, form), "back.onnx"))


def test_a_text_input_is_written_as_binary(rpc, tmp_path):
    text = (
        '<ir_version: 10, opset_import: ["" : 21]> g (float[2] x)'
        " => (float[2] y) <float[2] w = {1, 2}> { y = Add(x, w) }"
    )
    (tmp_path / "net.onnxtxt").write_text(text)
    apply(rpc, tmp_path / "net.onnxtxt", tmp_path / "out.onnx")
    assert onnx.load(tmp_path / "out.onnx") == parse(text)


def test_text_that_would_lose_data_is_refused(rpc, save, tmp_path):
    model = net()
    values, indices = numpy_helper.from_array(np.ones(1, "f"), "s"), numpy_helper.from_array(np.zeros(1, "q"))
    model.graph.sparse_initializer.append(helper.make_sparse_tensor(values, indices, [4]))
    with pytest.raises(RpcError, match="cannot hold all of the model"):
        apply(rpc, save(model), tmp_path / "new" / "out.onnxtxt")
    assert [path.name for path in tmp_path.iterdir()] == ["model.onnx"]


def test_a_text_with_a_syntax_error_is_not_rewritten(cli, tmp_path):
    (tmp_path / "net.onnxtxt").write_text(
        '<ir_version: 10, opset_import: ["" : 21]>\n' + NET.replace("(t, v)", "(t v")
    )
    outcome = cli.run("fix", tmp_path / "net.onnxtxt", "-o", tmp_path / "out.onnx", code=1)
    assert "while it has a syntax error" in outcome.err
    assert files_in(tmp_path) == ["net.onnxtxt"]
