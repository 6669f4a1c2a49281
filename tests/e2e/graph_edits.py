"""Seeded models, real edits to them, and the cosmetic changes that a re-export makes."""

import heapq

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

UNARY = ["Relu", "Tanh", "Sigmoid", "Neg", "LeakyRelu"]
BINARY = ["Add", "Mul", "Sub"]


class Builder:
    """Every value is a float32[2, 2], so that any edit leaves the model valid."""

    def __init__(self):
        self.nodes, self.weights = [], []

    def op(self, op, *inputs):
        name = f"v{len(self.nodes)}"
        attributes = {"alpha": 0.5} if op == "LeakyRelu" else {}
        self.nodes.append(helper.make_node(op, inputs, [name], f"n{len(self.nodes)}", **attributes))
        return name

    def weight(self, value=1):
        self.weights.append(
            numpy_helper.from_array(np.full((2, 2), value, np.float32), f"w{len(self.weights)}")
        )
        return self.weights[-1].name

    def model(self, *outputs):
        x, *ys = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [2, 2]) for name in ("x", *outputs))
        graph = helper.make_graph(self.nodes, "g", [x], ys, self.weights)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)


def layered(layers, weight_of=lambda _: 1):
    """Its layers are all alike, and each has three branches that start alike."""
    b, x = Builder(), "x"
    for layer in layers:
        q, k, v = (b.op("LeakyRelu", b.op("MatMul", x, b.weight(weight_of(layer)))) for _ in range(3))
        mixed = b.op("MatMul", b.op("Sigmoid", b.op("MatMul", q, b.op("Neg", k))), v)
        x = b.op("Add", x, b.op("Tanh", mixed))
        x = b.op("Add", x, b.op("Relu", b.op("Mul", x, b.weight(weight_of(layer)))))
    return b.model(x)


def tangled(rng, size):
    b, values = Builder(), ["x"]
    for _ in range(size):
        first = rng.choice(values[-3:])
        second = rng.choice([rng.choice(values[-8:]), None])
        if rng.random() < 0.6:
            values.append(b.op(rng.choice(UNARY), first))
        else:
            values.append(b.op(rng.choice(BINARY), first, second or b.weight(rng.randrange(3))))
    read = {name for node in b.nodes for name in node.input}
    return b.model(*[value for value in values[1:] if value not in read][-5:])


def edit(model, rng, count):
    """Makes edits that lie apart. Gives the names of the nodes added, removed and changed."""
    graph = model.graph
    nodes = list(graph.node)
    added, removed, changed = set(), set(), set()
    outputs = {output.name for output in graph.output}
    stretch = len(nodes) // count
    for i in range(count):
        position = i * stretch + rng.randrange(stretch // 3, 2 * stretch // 3)
        node = nodes[position]
        readers = [other for other in nodes if node.output[0] in other.input]
        is_inner = readers and node.output[0] not in outputs
        kind = rng.choice(["insert", "remove", "replace", "attribute", "rewire"])
        if kind == "attribute" and node.attribute:
            node.attribute[0].f = 0.25
            changed.add(node.name)
        elif kind == "remove" and is_inner and len(node.input) == 1:
            for reader in readers:
                reader.input[:] = [node.input[0] if name == node.output[0] else name for name in reader.input]
            node.op_type = "Removed"
            removed.add(node.name)
            changed.update(reader.name for reader in readers)
        elif kind == "replace" and len(node.input) == 1:
            removed.add(node.name)
            node.CopyFrom(helper.make_node("Erf", node.input, node.output, f"replacement{i}"))
            added.add(node.name)
        elif kind == "rewire" and is_inner:
            earlier = [other.output[0] for other in nodes[max(0, position - 20) : position]]
            node.input[0] = rng.choice([name for name in earlier if name not in node.input])
            changed.add(node.name)
        else:
            graph.node.append(helper.make_node("Abs", node.input[:1], [f"inserted{i}"], f"insertion{i}"))
            node.input[0] = f"inserted{i}"
            added.add(f"insertion{i}")
            changed.add(node.name)
    kept = [node for node in graph.node if node.op_type != "Removed"]
    replace(graph.node, in_order(kept, range(len(kept))))
    return added, removed, changed


def replace(field, items):
    copies = [type(item).FromString(item.SerializeToString()) for item in items]
    del field[:]
    field.extend(copies)


def subgraphs(node):
    return [attribute.g for attribute in node.attribute if attribute.type == onnx.AttributeProto.GRAPH]


def all_graphs(graph):
    return [graph, *(inner for node in graph.node for sub in subgraphs(node) for inner in all_graphs(sub))]


def reads(node):
    inner = [name for sub in subgraphs(node) for child in sub.node for name in reads(child)]
    return [*node.input, *inner, *(output.name for sub in subgraphs(node) for output in sub.output)]


def in_order(nodes, priorities):
    """Sorted by their edges, and else by their priorities."""
    producers = {name: i for i, node in enumerate(nodes) for name in node.output if name}
    waits = [{producers[name] for name in reads(node) if name in producers} for node in nodes]
    readers = [[] for _ in nodes]
    for i, awaited in enumerate(waits):
        for producer in awaited:
            readers[producer].append(i)
    ready = sorted((priorities[i], i) for i, awaited in enumerate(waits) if not awaited)
    order = []
    while ready:
        _, i = heapq.heappop(ready)
        order.append(nodes[i])
        for reader in readers[i]:
            waits[reader].remove(i)
            if not waits[reader]:
                heapq.heappush(ready, (priorities[reader], reader))
    return order


def shuffle(model, rng):
    for graph in reversed(all_graphs(model.graph)):
        replace(graph.node, in_order(graph.node, [rng.random() for _ in graph.node]))
        replace(graph.initializer, rng.sample(list(graph.initializer), len(graph.initializer)))


def rename(model, rng=None):
    """Numbers all but the main graph's inputs and outputs afresh, in order or at random, as `Builder` would.

    So most old names now belong to something else. Gives each node's new name by its old one.
    """
    graphs = all_graphs(model.graph)
    nodes = [node for graph in graphs for node in graph.node]
    weights = [weight for graph in graphs for weight in graph.initializer]

    def numbered(prefix, old_names, taken=()):
        old_names = list(dict.fromkeys(name for name in old_names if name and name not in taken))
        new_names = [
            name for i in range(len(old_names) + len(taken)) if (name := f"{prefix}{i}") not in taken
        ]
        return dict(zip(old_names, rng.sample(new_names, len(new_names)) if rng else new_names, strict=False))

    ports = {port.name for port in (*model.graph.input, *model.graph.output)}
    values = numbered("v", (name for node in nodes for name in node.output), ports)
    values |= numbered("w", (weight.name for weight in weights), ports)
    node_names = numbered("n", (node.name for node in nodes))
    for node in nodes:
        node.name = node_names.get(node.name, "")
        node.input[:] = [values.get(name, name) for name in node.input]
        node.output[:] = [values.get(name, name) for name in node.output]
    for graph in graphs:
        for named in (*graph.initializer, *graph.input, *graph.output, *graph.value_info):
            named.name = values.get(named.name, named.name)
    return node_names
