"""The results, with the protocol's own field names. They may have more fields than are typed here."""

from typing import Any, Literal, TypedDict

Dimension = int | str | None
"""A number, an expression in the inputs' symbols, or unknown."""


class Value(TypedDict):
    name: str
    dtype: str | None
    shape: list[Dimension] | None


class Input(Value):
    producer: str | None


class Output(Value):
    consumers: list[str]


class NodeName(TypedDict):
    name: str | None
    nodeId: str
    op: str
    domain: str
    graph: str


class Node(NodeName):
    attributes: dict[str, Any]
    inputs: list[Input]
    outputs: list[Output]
    controlInputs: list[str]


class ListedNode(NodeName):
    text: str


class Nodes(TypedDict):
    total: int
    nodes: list[ListedNode]


class Note(TypedDict):
    message: str
    graph: str | None
    node: str | None
    nodeId: str | None
    value: str | None


class Fix(TypedDict):
    title: str
    safe: bool


class Diagnostic(Note):
    code: str
    severity: Literal["error", "warning", "info"]
    related: list[Note]
    fixes: list[Fix]


class Report(dict[str, Any]):
    """The result of a check. It is true only if the model has no error, so that it can be asserted."""

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return list(self["diagnostics"])

    @property
    def errors(self) -> list[Diagnostic]:
        return [each for each in self.diagnostics if each["severity"] == "error"]

    @property
    def warnings(self) -> list[Diagnostic]:
        return [each for each in self.diagnostics if each["severity"] == "warning"]

    @property
    def ok(self) -> bool:
        return not self.errors

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        lines = [f"{each['severity']}[{each['code']}]: {each['message']}" for each in self.diagnostics]
        text = "\n".join(
            line.encode("unicode_escape").decode() if not line.isprintable() else line for line in lines
        )
        return text or "no problems"


class Info(TypedDict):
    format: str
    nodes: int
    ops: dict[str, int]
    opsets: dict[str, int]
    inputs: list[Value]
    outputs: list[Value]
    parameters: int
    weightBytes: int
    multiplyAdds: Dimension


class Tensor(Value):
    elements: int
    values: list[Any]
    statistics: dict[str, Any] | None


class Diff(TypedDict):
    different: bool
    added: list[NodeName]
    removed: list[NodeName]
    changed: list[NodeName]
    text: str
    weightsCompared: bool


class Skip(TypedDict):
    node: str | None
    reason: str
    refused: bool


class Preview(Diff):
    introduced: list[Diagnostic]
    resolved: list[Diagnostic]
    skipped: list[Skip]
    errors: int


class Written(TypedDict):
    output: str
    errors: int
    remaining: list[Diagnostic]


class Fixed(Written):
    applied: list[Fix]
