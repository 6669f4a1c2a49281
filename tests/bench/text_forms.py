"""Cold checks of large models that are written as text."""

from pathlib import Path

from google.protobuf import text_format

from tests.bench import graph_defs, models
from tests.bench.bench import Bench
from tests.bench.cold import cold_check
from tests.bench.samples import digits
from tests.e2e import ge_graphs

PEER = "parse and import"


def graph_def_text() -> Path:
    path: Path = graph_defs.FOLDER / "deep.pbtxt"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        graph = graph_defs.stack(graph_defs.attention, graph_defs.NODES)
        path.write_text(text_format.MessageToString(graph))
    return path


def ge_chain(name: str) -> Path:
    path: Path = models.FOLDER / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        ops = [ge_graphs.op(f"op_{at + 1}", "Relu", f"op_{at}") for at in range(graph_defs.NODES)]
        ge_graphs.write(ge_graphs.model(ge_graphs.data("op_0"), *ops, ge_graphs.output(ops[-1].name)), path)
    return path


def measure(bench: Bench) -> None:
    text = graph_def_text()
    pairs = [
        (text, "TensorFlow's parse and import", bench.peer(PEER, text)),
        (
            ge_chain("ge_proto_chain.txt"),
            "Our check of it as .air",
            cold_check(ge_chain("chain.air"), bench.runs),
        ),
    ]
    rows = []
    for path, name, other in pairs:
        ours = cold_check(path, bench.runs)
        ratio = digits(other.median / ours.median) if other.seconds else ""
        rows.append([path.name, ours.time_text(), ours.memory_text(), name, other.time_text(), ratio])
    header = ["File", "Cold check", "Peak memory", "Against", "Its time", "Times graphlens's time"]
    bench.table("Text files", header, rows)
