"""Many clients, good and bad, while their models change under them. It is bounded by counts, not by time."""

import itertools
import os
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from harness import TIMEOUT, Rpc, RpcError, frame, memory_bound, wait_until
from samples import chain, errors

CLIENTS = 32
MODELS = 4
# Of each model, in each round.
SAVES = 30
ROUNDS = int(os.environ.get("GRAPHLENS_SOAK_ROUNDS", "6"))
# In each round.
VANISHING_CLIENTS = 100

NODES = 1000
TEMPLATE = chain(NODES, dangling=[500]).SerializeToString()
GONE, UNREADABLE, UNSETTLED = "gone", "unreadable", "unsettled"
FAILURES = {1: GONE, 2: UNREADABLE, -32801: UNSETTLED}


class Model:
    """A file, and all that it has held. Every readable save has one size, and a fault of its own."""

    def __init__(self, path, seed):
        self.path, self.random = path, random.Random(seed)
        self.states = []
        # The last state whose writer has finished.
        self.settled = -1
        self.fresh_answers = threading.Semaphore(0)
        self.change("rename")

    def change(self, how):
        name = f"m{len(self.states):09}"
        content = TEMPLATE.replace(b"missing500", name.encode())
        self.states.append({"cut": UNREADABLE, "delete": GONE}.get(how, name))
        if how == "delete":
            self.path.unlink(missing_ok=True)
        elif how == "rename":
            self.path.with_suffix(".new").write_bytes(content)
            self.path.with_suffix(".new").replace(self.path)
        else:
            self.path.write_bytes(content[: self.random.randrange(100, 10_000) if how == "cut" else None])
        self.fresh_answers = threading.Semaphore(0)
        self.settled += 1

    def keep_changing(self):
        for _ in range(SAVES):
            self.change(self.random.choice(["overwrite", "overwrite", "rename", "rename", "cut", "delete"]))
            # So that each state is also asked for when nothing else would be right.
            for _ in range(4):
                assert self.fresh_answers.acquire(timeout=TIMEOUT)

    def verify(self, ask):
        first = self.settled
        fresh_answers = self.fresh_answers
        try:
            seen = ask(self.path)
        except RpcError as error:
            seen = FAILURES[error.code]
        possible = self.states[first:]
        if len(possible) > 1:
            possible += [UNREADABLE, UNSETTLED]
        else:
            fresh_answers.release()
        assert seen in possible


def state_in(result):
    ((code, value),) = errors(result)
    return UNREADABLE if code == "unreadable-model" else value


def keep_asking(rpc, model, is_over):
    questions = [
        lambda path: state_in(rpc.call("model/check", path=path)),
        lambda path: rpc.call("model/node", path=path, name="n500")["inputs"][1]["name"],
        lambda path: state_in(rpc.call("model/subscribe", path=path)),
    ]
    for question in itertools.cycle(questions):
        if is_over.is_set():
            return
        model.verify(question)
        rpc.notifications.clear()


def request(method, model):
    return frame({"jsonrpc": "2.0", "id": 1, "method": method, "params": {"path": model.path}})


def keep_vanishing(socket, models, chance):
    for _ in range(VANISHING_CLIENTS):
        methods = ["model/text", "model/subscribe", "model/check", "model/view"]
        sent = b"".join(request(method, chance.choice(models)) for method in methods)
        size = chance.randrange(1, 2 * len(sent))
        with closing(Rpc(socket)) as client:
            client.socket.sendall(sent[:size])
            # Some go in the middle of an answer.
            if size >= len(sent) and chance.random() < 0.5:
                client.socket.recv(10)


def run_round(socket, clients, models, seed):
    is_over = threading.Event()
    with ThreadPoolExecutor(CLIENTS + MODELS + 1) as pool:
        askers = [pool.submit(keep_asking, *pair, is_over) for pair in zip(clients, itertools.cycle(models))]
        others = [pool.submit(model.keep_changing) for model in models]
        others.append(pool.submit(keep_vanishing, socket, models, random.Random(seed)))
        for other in others:
            other.exception()
        is_over.set()
    for task in askers + others:
        task.result()


def test_no_answer_is_wrong_and_nothing_grows(new_daemon, tmp_path):
    daemon = new_daemon()
    models = [Model(tmp_path / f"{number}.onnx", seed=number) for number in range(MODELS)]
    watcher, deaf, *clients = (daemon.connect() for _ in range(CLIENTS + 2))
    pid = watcher.call("daemon/status")["pid"]
    for model in models:
        watcher.call("model/subscribe", path=model.path)
    for client in clients:
        client.call("daemon/status")
    deaf.socket.sendall(b"".join(request("model/subscribe", model) for model in models))
    deaf.socket.sendall(request("model/text", models[0]) * 500)

    def descriptors():
        return len(list(Path(f"/proc/{pid}/fd").iterdir()))

    def settle():
        """Ends each model with a whole save, which the watcher must hear of."""
        for model in models:
            model.change("rename")
        awaited = {model.states[-1] for model in models}
        while awaited:
            message = watcher.notifications.popleft() if watcher.notifications else watcher.receive()
            if message["method"] == "model/didChange":
                awaited.discard(state_in(message["params"]))
        return watcher.call("daemon/status")["memory"]["resident"]

    # No model is being read, so only what stays open is counted.
    at_rest = descriptors()
    memory = []
    for seed in range(ROUNDS):
        run_round(daemon.socket, clients, models, seed)
        memory.append(settle())
        wait_until(lambda: descriptors() <= at_rest)

    print("resident MB after each round:", [round(size / 1e6) for size in memory])
    # Further workers may take some. Keeping an analysis of each save would take more.
    assert memory[-1] - memory[ROUNDS // 2 - 1] < memory_bound(60)
    assert memory[-1] < memory_bound(300)
    assert watcher.call("daemon/status")["pid"] == pid
