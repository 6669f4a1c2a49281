"""What graphlens writes, real TensorFlow imports, and computes the same outputs from."""

import json
import os
import shutil

import numpy as np
import pytest
from graph_defs import build, canonical, errors, load, run, write
from harness import names_in

X = np.linspace(-1, 2, 8, dtype=np.float32).reshape(2, 4)
SCALE = "scale/.ATTRIBUTES/VARIABLE_VALUE"
PASSES = "eliminate-identity,eliminate-common,eliminate-dead,sort"


def wasteful(tf):
    """Large and repeated constants, ports, control edges, colocation, functions, and work for each pass."""
    x = tf.placeholder(tf.float32, [None, 4], name="x")
    weights = np.linspace(0, 1, 1200, dtype=np.float32).reshape(4, 300)
    copy = tf.identity(x, name="copy/Identity")
    with tf.colocate_with(copy):
        wide = tf.matmul(copy, weights) + tf.constant(0.5, shape=[300])
    left, right = tf.split(tf.add(tf.tanh(wide), tf.tanh(wide), name="middle"), 2, axis=1)
    with tf.control_dependencies([tf.debugging.Assert(tf.size(x) > 0, [x])]):
        gated = left * tf.identity(right)

    def best():
        return tf.math.top_k(tf.identity(tf.split(gated, 2, axis=1)[1]), 3).values

    chosen = tf.cond(tf.reduce_sum(x) > 0, best, lambda: gated[:, :3])
    _, doubled = tf.while_loop(lambda i, _: i < 3, lambda i, v: (i + 1, v * 2), (0, chosen))
    tf.identity(doubled, name="y")


@pytest.fixture(scope="module", params=["functions", "frames"])
def graph(tf, request):
    if request.param == "frames":
        tf.disable_control_flow_v2()
    try:
        return build(tf, lambda: wasteful(tf), add_shapes=True)
    finally:
        tf.enable_control_flow_v2()


@pytest.mark.parametrize("name", PASSES.split(","))
def test_each_pass_alone_keeps_the_outputs(cli, tf, graph, tmp_path, name):
    backwards = tf.GraphDef(node=graph.node[::-1], library=graph.library, versions=graph.versions)
    backwards.MergeFrom(build(tf, lambda: tf.constant(1, name="stray")))
    cli.run("apply", write(backwards, tmp_path / "in.pb"), name, "-o", tmp_path / "out.pb", code=0)
    written = load(tf.GraphDef, tmp_path / "out.pb")
    assert written != backwards
    np.testing.assert_array_equal(run(tf, written, "y:0", {"x:0": X}), run(tf, graph, "y:0", {"x:0": X}))


@pytest.mark.parametrize(("source", "output"), [("in.pb", "out.pbtxt"), ("in.pbtxt", "out.pb")])
def test_passes_keep_the_outputs(cli, tf, graph, tmp_path, source, output):
    cli.run("apply", write(graph, tmp_path / source), PASSES, "-o", tmp_path / output, code=0)
    written = load(tf.GraphDef, tmp_path / output)
    assert "copy/Identity" not in [node.name for node in written.node]
    assert [node.op for node in written.node].count("Tanh") == 1
    assert errors(cli.check(tmp_path / output)) == []
    for x in (X, -X):
        np.testing.assert_array_equal(run(tf, written, "y:0", {"x:0": x}), run(tf, graph, "y:0", {"x:0": x}))


def test_an_extracted_part_computes_the_same(cli, tf, graph, tmp_path):
    source, output = write(graph, tmp_path / "in.pb"), tmp_path / "part.pb"
    cli.run("extract", source, "--inputs", "add", "--outputs", "split:1", "-o", output, code=0)
    inner, expected = run(tf, graph, ["add:0", "split:1"], {"x:0": X})
    np.testing.assert_array_equal(run(tf, load(tf.GraphDef, output), "split:1", {"add:0": inner}), expected)


def test_input_shapes_are_stated(cli, tf, graph, tmp_path):
    source, output = write(graph, tmp_path / "in.pb"), tmp_path / "fixed.pb"
    cli.run("apply", source, "set-input-shapes", "--input-shape", "x=2,4", "-o", output, code=0)
    with tf.Graph().as_default():
        (y,) = tf.import_graph_def(load(tf.GraphDef, output), return_elements=["y:0"])
        assert y.graph.get_tensor_by_name("import/x:0").shape == [2, 4]


def test_a_function_gives_up_the_shapes_that_it_was_traced_at(cli, tf, tmp_path):
    def branch(x):
        return tf.cond(tf.size(x) > 0, lambda: tf.concat([x, x], 0), lambda: tf.tile(x, [2, 1]))

    def make():
        value = tf.function(branch, autograph=False)(branch(tf.placeholder(tf.float32, [3, 4], "x")))
        tf.identity(tf.while_loop(lambda i, _: i < 3, lambda i, v: (i + 1, -v), (0, value))[1], name="y")

    graph = build(tf, make, add_shapes=True)
    source, output = write(graph, tmp_path / "in.pb"), tmp_path / "out.pb"
    cli.run("apply", source, "set-input-shapes:x=2,4", "-o", output, code=0)
    assert cli.json("node", output, "y")["outputs"][0]["shape"] == [8, 4]
    written = load(tf.GraphDef, output)
    assert not any(f"size: {size}\n" in str(written) for size in (3, 6, 12))
    np.testing.assert_array_equal(run(tf, written, "y:0", {"x:0": X}), -np.tile(X, [4, 1]))


@pytest.mark.parametrize("use", ["rows", "loop", "columns"])
def test_a_fixed_size_that_became_a_constant_cannot_change(cli, tf, tmp_path, use):
    def body(x):
        if use == "loop":
            return tf.map_fn(tf.negative, x)
        return x / tf.cast(tf.shape(x)[int(use == "columns")], tf.float32)

    graph = build(tf, lambda: tf.function(body, autograph=False)(tf.placeholder(tf.float32, [3, 4], "x")))
    source, output = write(graph, tmp_path / "in.pb"), tmp_path / "out.pb"
    out = cli.run("apply", source, "set-input-shapes:x=2,4", "-o", output, code=int(use != "columns")).out
    assert ("may still hold the old one" if use == "columns" else "holds a fixed size") in out
    assert output.exists() == (use == "columns")


def test_what_the_ir_does_not_tell_apart_is_written_as_it_was(cli, tf, tmp_path):
    source = tmp_path / "in.pbtxt"
    source.write_text("""
      node { name: "a" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
      node { name: "b" op: "Neg" input: "a:0" attr { key: "T" value { type: DT_FLOAT } }
             attr { key: "_class" value { list {} } } }
      library { function {
        signature { name: "f" input_arg { name: "x" type: DT_FLOAT }
                    output_arg { name: "rows" type: DT_FLOAT number_attr: "N" }
                    attr { name: "N" type: "int" } }
        node_def { name: "u" op: "Unpack" input: "x" attr { key: "T" value { type: DT_FLOAT } }
                   attr { key: "num" value { i: 2 } } }
        ret { key: "rows" value: "u:output" } } }""")
    cli.run("apply", source, "sort", "-o", tmp_path / "out.pb", code=0)
    assert load(tf.GraphDef, tmp_path / "out.pb") == load(tf.GraphDef, source)


def test_a_gradient_function_is_not_dead(cli, tf, tmp_path):
    from tensorflow.python.framework.function import Defun

    gradient = Defun(tf.float32, tf.float32, func_name="Sevenfold")(lambda x, dy: 0 * x + 7 * dy)
    square = Defun(tf.float32, func_name="Squared", grad_func=gradient)(lambda x: x * x)
    graph = build(tf, lambda: square(tf.placeholder(tf.float32, name="x"), name="y"))
    graph.library.function.add(signature={"name": "Unused"})
    cli.run("apply", write(graph, tmp_path / "in.pb"), "eliminate-dead", "-o", tmp_path / "out.pb", code=0)
    written = load(tf.GraphDef, tmp_path / "out.pb")
    assert sorted(each.signature.name for each in written.library.function) == ["Sevenfold", "Squared"]
    assert run(tf, written, "y:0", {"x:0": 3}) == 9


def test_fix_puts_control_inputs_last(cli, tf, tmp_path):
    graph = build(tf, lambda: tf.negative(tf.constant(2.0, name="c"), name="y"))
    graph.node[1].input.insert(0, "^c")
    cli.run("fix", write(graph, tmp_path / "in.pb"), "-o", tmp_path / "out.pb", code=0)
    assert run(tf, load(tf.GraphDef, tmp_path / "out.pb"), "y:0") == -2


def test_unknown_fields_are_kept_or_else_nothing_is_written(cli, tf, tmp_path):
    graph = build(tf, lambda: tf.negative(tf.constant(np.arange(500.0))))
    node = graph.node[0]
    for message in (graph, graph.library, node, node.attr["dtype"], node.attr["value"].tensor):
        message.MergeFromString(b"\xfa\x06\x03new")
    source = write(graph, tmp_path / "in.pb")
    cli.run("apply", source, "sort", "-o", tmp_path / "out.pb", code=0)
    assert canonical(load(tf.GraphDef, tmp_path / "out.pb")) == canonical(graph)
    assert "binary" in cli.run("apply", source, "sort", "-o", tmp_path / "out.pbtxt", code=2).err
    assert ".pb" in cli.run("apply", source, "sort", "-o", tmp_path / "out.onnx", code=2).err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.pb", "out.pb"]


@pytest.fixture(scope="module")
def saved_model(tf, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved") / "model"
    (folder.parent / "words.txt").write_text("one")
    module = tf.Module()
    module.scale = tf.compat.v2.Variable([1.0, 2.0, 3.0, 4.0])
    module.words = tf.saved_model.Asset(str(folder.parent / "words.txt"))
    offset = tf.constant(0.5)
    module.call = tf.function(
        lambda x: {"y": tf.identity(x) * module.scale + offset},
        input_signature=[tf.TensorSpec([None, 4])],
        autograph=False,
    )
    tf.saved_model.save(module, str(folder), signatures=module.call)
    return folder


def test_a_saved_model_shows_its_signature(cli, saved_model):
    info = cli.json("info", saved_model)
    (signature,) = info["signatures"]
    assert signature["name"] == "serving_default"
    assert [(each["dtype"], each["shape"]) for each in info["outputs"]] == [("float32", [None, 4])]


@pytest.mark.parametrize("output", ["", "saved_model.pbtxt"])
def test_a_saved_model_is_written_with_its_variables(cli, tf, saved_model, tmp_path, output):
    folder = tmp_path / "out-v1.2"
    cli.run("apply", saved_model, PASSES, "-o", folder / output, code=0)
    assert errors(cli.check(folder)) == []
    assert (folder / "assets/words.txt").read_text() == "one"
    loaded = tf.saved_model.load_v2(str(folder))
    for call in (loaded.call, loaded.signatures["serving_default"]):
        np.testing.assert_allclose(call(x=tf.constant(X))["y"], X * [1, 2, 3, 4] + 0.5, rtol=1e-6)


def save_scaling(tf, folder, scale):
    module = tf.Module()
    module.scale = tf.compat.v2.Variable(scale)
    spec = [tf.TensorSpec([3, 4], name="x"), tf.TensorSpec([3, 4], name="z")]
    module.call = tf.function(
        lambda x, z: {"y": x * module.scale + tf.reduce_sum(z)}, input_signature=spec, autograph=False
    )
    module.other = tf.function(lambda x: x / 3, input_signature=spec[:1], autograph=False)
    tf.saved_model.save(module, str(folder), signatures=module.call)
    return folder


@pytest.mark.parametrize("shape", [(2, 4), (2, 5, 4)], ids=str)
def test_a_saved_models_functions_take_the_new_shape(cli, tf, tmp_path, shape):
    source = save_scaling(tf, tmp_path / "in", 2.0)
    given = "serving_default_x=" + ",".join(map(str, shape))
    result = cli.json("apply", source, "set-input-shapes", "--input-shape", given, "-o", tmp_path / "out")
    assert "still take the old ones: 1 in all" in result["notes"][0]
    loaded = tf.saved_model.load_v2(str(tmp_path / "out"))
    for call in (loaded.call, loaded.signatures["serving_default"]):
        np.testing.assert_array_equal(call(x=tf.ones(shape), z=tf.ones([3, 4]))["y"], np.full(shape, 14))
    assert loaded.signatures["serving_default"].structured_input_signature[1]["x"].shape == shape
    np.testing.assert_array_equal(loaded.other(tf.fill([3, 4], 3.0)), np.ones([3, 4]))


def test_a_saved_model_replaces_another_whole(cli, tf, saved_model, tmp_path):
    folder = shutil.copytree(saved_model, tmp_path / "out")
    (folder / "README").write_text("mine")
    source = save_scaling(tf, tmp_path / "in", 2.0)
    assert "use --force" in cli.run("fix", source, "-o", folder, code=2).err
    result = cli.json("fix", source, "-o", folder, "--force")
    assert result["removedFiles"] == [str(folder / "assets"), str(folder / "fingerprint.pb")]
    assert names_in(folder) == ["README", "saved_model.pb", "variables"]
    assert names_in(tmp_path) == ["in", "out"]
    assert tf.saved_model.load_v2(str(folder)).scale.numpy() == 2

    cli.run("apply", source, PASSES, "-o", source, "--force", code=0)
    assert not (source / "fingerprint.pb").exists()
    assert tf.saved_model.load_v2(str(source)).scale.numpy() == 2


@pytest.mark.parametrize("output", ["out.pb", "out.pbtxt", "out.meta"])
def test_a_graph_is_not_parted_from_its_variables(cli, saved_model, tmp_path, output):
    assert "would have no value" in cli.run("fix", saved_model, "-o", tmp_path / output, code=2).err
    assert names_in(tmp_path) == []


def test_a_part_of_a_saved_model_is_written_only_without_variables(cli, saved_model, tmp_path):
    (output,) = cli.json("info", saved_model)["outputs"]
    refusal = cli.run("extract", saved_model, "--outputs", output["name"], "-o", tmp_path / "out", code=2).err
    assert "a part of a SavedModel cannot restore it" in refusal
    assert names_in(tmp_path) == []
    cli.run("extract", saved_model, "--outputs", "serving_default_x", "-o", tmp_path / "out.pb", code=0)


def test_a_saved_model_in_a_cache_of_links_is_copied(cli, tf, saved_model, tmp_path):
    snapshot = shutil.copytree(saved_model, tmp_path / "cache/snapshots/1")
    (tmp_path / "cache/blobs").mkdir()
    for number, file in enumerate([path for path in snapshot.rglob("*") if path.is_file()]):
        file.symlink_to(os.path.relpath(file.rename(tmp_path / f"cache/blobs/{number}"), file.parent))
    assert errors(cli.check(tmp_path / "cache")) == []
    cli.run("apply", snapshot, PASSES, "-o", tmp_path / "out", code=0)
    shutil.rmtree(tmp_path / "cache")
    assert list(tf.train.load_variable(str(tmp_path / "out/variables/variables"), SCALE)) == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("link", "target", "cause"),
    [
        ("assets/more.txt", "../../private/notes.txt", "leads out of the model's folder"),
        ("assets/more", "../../private", "leads out of the model's folder"),
        ("assets.extra", "../private", "leads out of the model's folder"),
        ("assets/more", ".", "a second way into one folder"),
        ("assets/more", "lost", "leads nowhere"),
    ],
)
def test_links_do_not_lead_out_of_a_saved_model(cli, saved_model, tmp_path, link, target, cause):
    (tmp_path / "private").mkdir()
    (tmp_path / "private/notes.txt").write_text("not the model's")
    model = shutil.copytree(saved_model, tmp_path / "model")
    (model / link).symlink_to(target)
    assert cause in cli.run("apply", model, "sort", "-o", tmp_path / "out", code=2).err
    assert not (tmp_path / "out").exists()


def test_a_meta_graph_still_restores_its_checkpoint(cli, tf, tmp_path):
    with tf.Graph().as_default(), tf.Session() as session:
        scale = tf.get_variable("scale", initializer=3.0, use_resource=False)
        tf.multiply(tf.identity(tf.placeholder(tf.float32, name="x")), scale, name="y")
        session.run(scale.initializer)
        checkpoint = tf.train.Saver().save(session, str(tmp_path / "in"))
    cli.run("apply", tmp_path / "in.meta", PASSES, "-o", tmp_path / "out.meta", code=0)
    with tf.Graph().as_default(), tf.Session() as session:
        tf.train.import_meta_graph(str(tmp_path / "out.meta")).restore(session, checkpoint)
        assert [variable.name for variable in tf.global_variables()] == ["scale:0"]
        assert session.run("y:0", {"x:0": 2}) == 6


def test_the_corpus_is_written_as_it_was_read(cli, tf, shared, tmp_path):
    from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

    folder = shared / "corpus/tensorflow"
    for entry in json.loads((folder / "manifest.json").read_text()):
        source = folder / entry["file"]
        source = source / "saved_model.pb" if source.is_dir() else source
        kind = {"SavedModel": SavedModel, "MetaGraphDef": tf.MetaGraphDef}.get(entry["format"], tf.GraphDef)
        copy = tmp_path / entry["file"] / source.name
        text = copy.with_name(source.name + "txt" if source.suffix == ".pb" else source.name + ".pbtxt")
        again = tmp_path / "again" / entry["file"] / source.name
        steps = [(source, copy)]
        if source.stat().st_size < 1e6:
            steps += [(copy, text), (text, again)]
        for step in steps:
            # With no shape given, this pass changes nothing.
            cli.run("apply", step[0], "set-input-shapes", "-o", step[1])
        for written in {copy, steps[-1][1]}:
            assert canonical(load(kind, written)) == canonical(load(kind, source)), written
