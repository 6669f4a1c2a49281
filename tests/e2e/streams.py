"""A simulator that says which nodes of a graph run, before and after its Switches and Merges are lowered.

A node runs if all that it reads and waits for does. A Switch gives one of its outputs, and a StreamSwitch
runs if its Cast's predicate equals its Constant. A loop's condition that is true is false in the end, so
there both branches are taken. A Merge needs one input: where that came from a Switch, one of its
StreamSwitches stands for it.
"""

import graphlib
import itertools
import random
from dataclasses import dataclass

SWITCHES = {"Switch", "RefSwitch"}
MERGES = {"Merge", "RefMerge"}
BACK_EDGES = {"NextIteration", "RefNextIteration"}
COPIES = SWITCHES | {"Identity", "MemcpyAsync"}
MOST_ASSIGNMENTS = 64


@dataclass
class Node:
    op: str
    inputs: list
    controls: list
    attributes: dict


def producer(value):
    return value.partition(":")[0]


class Graph:
    """The main graph of a file, as the daemon describes it. Making one fails if it has a cycle."""

    def __init__(self, rpc, path):
        listed = rpc.call("model/find", path=path, limit=100_000)["nodes"]
        self.nodes = {}
        for entry in (entry for entry in listed if entry["graph"] == "main"):
            node = rpc.call("model/node", path=path, name=entry["nodeId"])
            inputs = [value["name"] for value in node["inputs"] if value["name"]]
            self.nodes[node["name"]] = Node(node["op"], inputs, node["controlInputs"], node["attributes"])
        earlier = {
            name: [b for b in [*map(producer, node.inputs), *node.controls] if self.op(b) not in BACK_EDGES]
            for name, node in self.nodes.items()
        }
        self.order = list(graphlib.TopologicalSorter(earlier).static_order())

    def op(self, value):
        return self.nodes[producer(value)].op

    def origin(self, value, through=COPIES):
        while self.op(value) in through:
            value = self.nodes[producer(value)].inputs[0]
        return value

    def predicates(self):
        return sorted({self.origin(node.inputs[1]) for node in self.nodes.values() if node.op in SWITCHES})

    def takes(self, predicate, branch, values):
        origin = self.origin(predicate)
        return values[origin] == branch or (not branch and self.op(origin) == "LoopCond")

    def arrives(self, value, ran, values):
        if producer(value) not in ran or self.op(value) not in SWITCHES:
            return producer(value) in ran
        return self.takes(self.nodes[producer(value)].inputs[1], value.endswith(":1"), values)

    def merges(self, name, ran, values, original):
        node = self.nodes[name]
        for value, earlier in zip(node.inputs, original.nodes[name].inputs, strict=True):
            is_gated = value != earlier and producer(value) in original.nodes
            if not is_gated and self.op(value) not in BACK_EDGES and self.arrives(value, ran, values):
                return True
        return any(self.op(awaited) == "StreamSwitch" and awaited in ran for awaited in node.controls)

    def runs(self, name, ran, values, original):
        node = self.nodes[name]
        if node.op in MERGES or node.op == "StreamMerge":
            return self.merges(name, ran, values, original)
        if not all(self.arrives(value, ran, values) for value in node.inputs) or not ran.issuperset(
            node.controls
        ):
            return False
        if node.op != "StreamSwitch":
            return True
        cast, constant = (self.nodes[value] for value in node.inputs)
        return self.takes(cast.inputs[0], constant.attributes["value"]["contents"] == [1], values)

    def run(self, values, original):
        ran = set()
        for name in self.order:
            if self.runs(name, ran, values, original):
                ran.add(name)
        return ran


def assignments(predicates):
    """All of them if they are few, and otherwise a seeded sample."""
    if 2 ** len(predicates) <= MOST_ASSIGNMENTS:
        rows = itertools.product([False, True], repeat=len(predicates))
    else:
        chance = random.Random(0)
        rows = ([chance.random() < 0.5 for _ in predicates] for _ in range(MOST_ASSIGNMENTS))
    return [dict(zip(predicates, row, strict=True)) for row in rows]


def assert_same_runs(before, after):
    """Gives the different sets of nodes that ran."""
    kept = {name for name, node in before.nodes.items() if node.op not in SWITCHES | {"MemcpyAsync"}}
    for name in kept:
        for old, new in zip(before.nodes[name].inputs, after.nodes[name].inputs, strict=True):
            read = new if producer(new) in before.nodes else after.nodes[new].inputs[0]
            assert read == before.origin(old, through=SWITCHES), name
    outcomes = set()
    for values in assignments(before.predicates()):
        expected = before.run(values, before) & kept
        assert after.run(values, before) & kept == expected, values
        outcomes.add(frozenset(expected))
    return outcomes
