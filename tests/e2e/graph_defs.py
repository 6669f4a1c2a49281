"""Making, loading and running GraphDefs with real TensorFlow, which each function is given as `tf`."""

from google.protobuf import text_format


def build(tf, make, **options):
    """The GraphDef of what `make` adds to an empty graph."""
    with tf.Graph().as_default() as graph:
        make()
    return graph.as_graph_def(**options)


def write(message, path):
    is_text = path.suffix == ".pbtxt"
    path.write_bytes(text_format.MessageToBytes(message) if is_text else message.SerializeToString())
    return path


def load(kind, path):
    if path.suffix == ".pbtxt":
        return text_format.Parse(path.read_text(), kind())
    return kind.FromString(path.read_bytes())


def run(tf, graph_def, fetches, feeds=None):
    with tf.Graph().as_default(), tf.Session() as session:
        tf.import_graph_def(graph_def, name="")
        return session.run(fetches, feeds)


def canonical(message):
    """Its bytes, with the entries of each map in order."""
    return message.SerializeToString(deterministic=True)


def errors(result):
    return [(d["code"], d["node"]) for d in result["diagnostics"] if d["severity"] == "error"]


def faults_in(result):
    """The diagnostics that are not about waste, nor notes on the sizes that run."""
    waste = {"dead-node", "unused-input", "unused-initializer", "constant-node"}
    return [d for d in result["diagnostics"] if d["code"] not in waste and d["code"] != "size-limit"]
