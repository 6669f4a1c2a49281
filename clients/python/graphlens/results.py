"""The types of the results.

Generated from protocol/openrpc.json by tools/generate_client_types.py. Do not edit.
"""

from typing import Any, Literal, TypeAlias, TypedDict

from graphlens._report import Report as Report


Dimension: TypeAlias = int | str | None
"""A number, an expression in the inputs' symbols such as `2*sequence + 1`, or null if it is unknown."""


InputShapes: TypeAlias = dict[str, list[Dimension]] | list[str]


Shape: TypeAlias = list[Dimension] | None
"""Null if the rank is unknown."""


class _TypeRequired(TypedDict):
    dtype: str | None
    """By its NumPy name; null if it is unknown."""
    shape: Shape


class _TypeOptional(TypedDict, total=False):
    type: str
    """The whole type, if it is not a dense tensor: `sequence<float32[2]>`."""
    layout: str
    """Of a GE tensor."""


class Type(_TypeRequired, _TypeOptional):
    pass


class _ValueRequired(TypedDict):
    dtype: str | None
    """By its NumPy name; null if it is unknown."""
    shape: Shape
    name: str


class _ValueOptional(TypedDict, total=False):
    type: str
    """The whole type, if it is not a dense tensor: `sequence<float32[2]>`."""
    layout: str
    """Of a GE tensor."""
    contents: list[Any]
    """The elements, flat and row-major, if there are at most 128 and they are known without reading weights. Those of a computed shape may be expressions."""


class Value(_ValueRequired, _ValueOptional):
    pass


class Source(TypedDict, total=False):
    """What the exporter recorded of a node's origin."""
    file: str
    line: int
    code: str
    module: str


class NoteExcerpt(TypedDict):
    """The line to show, split around the fault. Only the first `excerpts` diagnostics of each code and severity have it."""
    before: str
    marked: str
    after: str


class _NoteRequired(TypedDict):
    message: str
    graph: str | None
    node: str | None
    nodeId: str | None
    """Unique even for an unnamed node."""
    value: str | None


class _NoteOptional(TypedDict, total=False):
    op: str
    """The node's op, if a node is at fault."""
    source: Source
    line: int
    """Only in a text model. Lines and columns count from 1."""
    column: int
    """Columns count bytes."""
    endLine: int
    endColumn: int
    """The end is exclusive."""
    excerpt: NoteExcerpt
    """The line to show, split around the fault. Only the first `excerpts` diagnostics of each code and severity have it."""


class Note(_NoteRequired, _NoteOptional):
    """A message and its place in the model."""


Severity: TypeAlias = Literal["error", "warning", "info"]


class _FixRequired(TypedDict):
    title: str
    safe: bool
    """Whether the fix cannot change the model's meaning."""


class _FixOptional(TypedDict, total=False):
    passes: str
    """If the fix is to run passes: those, as `pass/apply` takes them."""


class Fix(_FixRequired, _FixOptional):
    pass


class _DiagnosticRequired(TypedDict):
    message: str
    graph: str | None
    node: str | None
    nodeId: str | None
    """Unique even for an unnamed node."""
    value: str | None
    code: str
    severity: Severity
    related: list[Note]
    fixes: list[Fix]


class _DiagnosticOptional(TypedDict, total=False):
    op: str
    """The node's op, if a node is at fault."""
    source: Source
    line: int
    """Only in a text model. Lines and columns count from 1."""
    column: int
    """Columns count bytes."""
    endLine: int
    endColumn: int
    """The end is exclusive."""
    excerpt: NoteExcerpt
    """The line to show, split around the fault. Only the first `excerpts` diagnostics of each code and severity have it."""
    rule: str
    """The stable name of the target's rule that gave it."""
    help: str
    """What to do about it, if there is advice."""


class Diagnostic(_DiagnosticRequired, _DiagnosticOptional):
    pass


class Counts(TypedDict):
    error: int
    warning: int
    info: int


class _SizeConditionRequired(TypedDict):
    holds: str
    """The condition, as a Python expression in the symbols."""
    message: str
    graph: str | None
    node: str | None
    nodeId: str | None
    op: str
    reason: str
    """What the node does with the sizes."""
    help: str
    symbols: list[str]


class _SizeConditionOptional(TypedDict, total=False):
    value: str | None
    source: Source
    line: int
    column: int
    endLine: int
    endColumn: int
    origin: Note
    """The constant that holds the number, where it is known."""
    failsAt: dict[str, int]
    """Sizes that were asked for, and break it."""


class SizeCondition(_SizeConditionRequired, _SizeConditionOptional):
    pass


class _UndecidedSizeRequired(TypedDict):
    graph: str | None
    node: str | None
    nodeId: str | None
    reason: str


class _UndecidedSizeOptional(TypedDict, total=False):
    message: str
    value: str | None
    op: str
    source: Source
    line: int
    column: int
    endLine: int
    endColumn: int


class UndecidedSize(_UndecidedSizeRequired, _UndecidedSizeOptional):
    pass


class _SizesRequired(TypedDict):
    path: str
    revision: int
    symbols: dict[str, list[list[str | int]]]
    """For each open size, the `[input, axis]` places that have it."""
    conditions: list[SizeCondition]
    """A size that runs meets each."""
    branchConditions: list[SizeCondition]
    """Each must hold if data makes its graph run."""
    warnings: list[SizeCondition]
    """Where one of these fails, the model runs, but a Reshape mixes its rows."""
    undecided: list[UndecidedSize]
    """The first 100 nodes at which something cannot be decided."""
    undecidedTotal: int
    assumptions: list[str]
    """What was read into the sizes' names."""
    runsAtNoSize: bool
    """Whether the conditions contradict each other."""
    example: dict[str, int] | None
    """The smallest sizes that meet the conditions; null if a bounded search finds none."""
    errors: list[Diagnostic]
    """The model's first 100 other errors."""


class _SizesOptional(TypedDict, total=False):
    nearest: dict[str, int] | None
    """The same, nearest to those that were asked for."""
    meetsAsked: bool
    """Whether `nearest` is what was asked for. It has no size of 0."""


class Sizes(_SizesRequired, _SizesOptional):
    pass


class _TargetVerdictRequired(TypedDict):
    name: str
    version: str
    verdict: Literal["takes", "changes", "refuses", "unchecked"]
    reasons: list[str]
    """Rules, and codes of the model's own errors."""
    tested: bool
    """Whether this version was held to the real tool."""


class _TargetVerdictOptional(TypedDict, total=False):
    oldest: str | None
    """Of a target with several versions: the oldest that takes the model, if any does."""


class TargetVerdict(_TargetVerdictRequired, _TargetVerdictOptional):
    pass


class Waste(TypedDict):
    """The diagnostics of these codes, summed up, and the passes that remove what they name."""
    codes: list[str]
    summary: str
    passes: list[str]


class CheckReparse(TypedDict):
    """The work that this revision took: how many of its nodes were parsed and checked anew."""
    nodes: int
    parsed: int
    checked: int


class _CheckRequired(TypedDict):
    path: str
    format: Literal["onnx", "tensorflow", "ge", None]
    """Null for an unreadable file of no known format."""
    revision: int
    """Grows with each save, for as long as the daemon runs."""
    diagnostics: list[Diagnostic]
    """In a stable order."""
    counts: Counts
    """How many diagnostics there are of each severity, listed or not."""
    codes: dict[str, int]
    """The same for each code."""
    reparse: CheckReparse
    """The work that this revision took: how many of its nodes were parsed and checked anew."""


class _CheckOptional(TypedDict, total=False):
    waste: Waste
    """The diagnostics of these codes, summed up, and the passes that remove what they name."""
    dims: list[str]
    """The symbols that the request asked sizes of."""
    targets: list[TargetVerdict]
    unusedDims: list[str]
    """The symbols in `dims` that the model lacks."""


class Check(_CheckRequired, _CheckOptional):
    pass


Attributes: TypeAlias = dict[str, Any]
"""A node's attributes by name; defaults are not filled in. A value is a number, a string, a list, a tensor (`dtype`, `shape`, `contents`), `{\"graph\": PATH}`, or `{\"reference\": NAME}` for a function's attribute. TensorFlow and GE add booleans, dtypes by name, shapes, `{\"bytes\": COUNT}`, and `{\"function\": NAME}` or `{\"group\": NAME}` with `attributes` of their own."""


class _PortRequired(TypedDict):
    dtype: str | None
    """By its NumPy name; null if it is unknown."""
    shape: Shape
    name: str


class _PortOptional(TypedDict, total=False):
    type: str
    """The whole type, if it is not a dense tensor: `sequence<float32[2]>`."""
    layout: str
    """Of a GE tensor."""
    contents: list[Any]
    """The elements, flat and row-major, if there are at most 128 and they are known without reading weights. Those of a computed shape may be expressions."""
    port: str | None
    """The port's name, from the file or else from the op's schema."""
    portKind: Literal["required", "optional", "dynamic"]
    portGroup: str
    """The dynamic port that this is an instance of."""
    originDtype: str | None
    """This and the next two describe the tensor as the framework had it. They are null if not stated."""
    originShape: Shape
    originLayout: str | None
    shapeRange: list[list[int]]
    """`[low, high]` for each axis. A `high` of -1 means no bound."""
    originShapeRange: list[list[int]]
    offset: int | None
    """The tensor's place in device memory."""
    attributes: Attributes
    """The descriptor's other attributes."""


class Port(_PortRequired, _PortOptional):
    """An input or output of a node. Only GE has the fields after `port`. There, `dtype`, `shape` and `layout` describe the tensor on the device, as this op states it."""


class _InputRequired(TypedDict):
    dtype: str | None
    """By its NumPy name; null if it is unknown."""
    shape: Shape
    name: str


class _InputOptional(TypedDict, total=False):
    type: str
    """The whole type, if it is not a dense tensor: `sequence<float32[2]>`."""
    layout: str
    """Of a GE tensor."""
    contents: list[Any]
    """The elements, flat and row-major, if there are at most 128 and they are known without reading weights. Those of a computed shape may be expressions."""
    port: str | None
    """The port's name, from the file or else from the op's schema."""
    portKind: Literal["required", "optional", "dynamic"]
    portGroup: str
    """The dynamic port that this is an instance of."""
    originDtype: str | None
    """This and the next two describe the tensor as the framework had it. They are null if not stated."""
    originShape: Shape
    originLayout: str | None
    shapeRange: list[list[int]]
    """`[low, high]` for each axis. A `high` of -1 means no bound."""
    originShapeRange: list[list[int]]
    offset: int | None
    """The tensor's place in device memory."""
    attributes: Attributes
    """The descriptor's other attributes."""
    producer: str | None
    """Its name, or its id if the name is missing or would lead to another node."""
    origin: Literal["node", "input", "weight", "absent", "unresolved"]
    produced: Type
    """The producer's type, where it is not the one that this port states."""


class Input(_InputRequired, _InputOptional):
    pass


class _OutputRequired(TypedDict):
    dtype: str | None
    """By its NumPy name; null if it is unknown."""
    shape: Shape
    name: str


class _OutputOptional(TypedDict, total=False):
    type: str
    """The whole type, if it is not a dense tensor: `sequence<float32[2]>`."""
    layout: str
    """Of a GE tensor."""
    contents: list[Any]
    """The elements, flat and row-major, if there are at most 128 and they are known without reading weights. Those of a computed shape may be expressions."""
    port: str | None
    """The port's name, from the file or else from the op's schema."""
    portKind: Literal["required", "optional", "dynamic"]
    portGroup: str
    """The dynamic port that this is an instance of."""
    originDtype: str | None
    """This and the next two describe the tensor as the framework had it. They are null if not stated."""
    originShape: Shape
    originLayout: str | None
    shapeRange: list[list[int]]
    """`[low, high]` for each axis. A `high` of -1 means no bound."""
    originShapeRange: list[list[int]]
    offset: int | None
    """The tensor's place in device memory."""
    attributes: Attributes
    """The descriptor's other attributes."""
    consumers: list[str]
    """The first 1,000, each by its name or id as a producer is."""
    consumerCount: int
    isGraphOutput: bool


class Output(_OutputRequired, _OutputOptional):
    pass


class NodeName(TypedDict):
    name: str | None
    """Null if the node has none."""
    nodeId: str
    """Such as `main#12`, or `graph3#0` in a subgraph or function. It holds for one revision of the file."""
    op: str
    domain: str
    graph: str


class ListedNode(TypedDict):
    name: str | None
    """Null if the node has none."""
    nodeId: str
    """Such as `main#12`, or `graph3#0` in a subgraph or function. It holds for one revision of the file."""
    op: str
    domain: str
    graph: str
    text: str
    """The node's line of the text view."""


class NodeFactsWorkspacesItem(TypedDict):
    offset: int | None
    bytes: int | None


class NodeFactsSubgraphsItem(TypedDict):
    attribute: str
    graph: str
    nodes: int


class _NodeFactsRequired(TypedDict):
    kind: str
    """`node`, `input` or `weight`. Only the last two have a `dtype` and a `shape`."""
    name: str | None
    graph: str
    attributes: Attributes


class _NodeFactsOptional(TypedDict, total=False):
    nodeId: str | None
    op: str | None
    domain: str
    controlInputs: list[str]
    """The names of the nodes that must run first."""
    controlOutputs: list[str]
    """The first 1,000 nodes that wait for it."""
    device: str
    subgraphNames: list[str]
    """Of a GE op, as the file lists them."""
    opId: int
    """A GE op's number."""
    stream: int
    """The stream that a GE op runs on."""
    attachedStreams: list[int]
    """The further streams that it uses."""
    workspaces: list[NodeFactsWorkspacesItem]
    """A GE op's scratch memory."""
    subgraphs: list[NodeFactsSubgraphsItem]
    captures: list[str]
    """The outer values that its subgraphs read."""
    function: str
    """Of a call: the path of the function's body."""
    source: Source
    dtype: str | None
    shape: Shape
    type: str
    layout: str


class NodeFacts(_NodeFactsRequired, _NodeFactsOptional):
    """A graph input or a weight reads as a node with no op, whose single output is itself."""


class _NodeRequired(TypedDict):
    kind: str
    """`node`, `input` or `weight`. Only the last two have a `dtype` and a `shape`."""
    name: str | None
    graph: str
    attributes: Attributes
    inputs: list[Input]
    outputs: list[Output]


class _NodeOptional(TypedDict, total=False):
    nodeId: str | None
    op: str | None
    domain: str
    controlInputs: list[str]
    """The names of the nodes that must run first."""
    controlOutputs: list[str]
    """The first 1,000 nodes that wait for it."""
    device: str
    subgraphNames: list[str]
    """Of a GE op, as the file lists them."""
    opId: int
    """A GE op's number."""
    stream: int
    """The stream that a GE op runs on."""
    attachedStreams: list[int]
    """The further streams that it uses."""
    workspaces: list[NodeFactsWorkspacesItem]
    """A GE op's scratch memory."""
    subgraphs: list[NodeFactsSubgraphsItem]
    captures: list[str]
    """The outer values that its subgraphs read."""
    function: str
    """Of a call: the path of the function's body."""
    source: Source
    dtype: str | None
    shape: Shape
    type: str
    layout: str


class Node(_NodeRequired, _NodeOptional):
    pass


class _SizedWeightRequired(TypedDict):
    dtype: str | None
    """By its NumPy name; null if it is unknown."""
    shape: Shape
    name: str
    bytes: int


class _SizedWeightOptional(TypedDict, total=False):
    type: str
    """The whole type, if it is not a dense tensor: `sequence<float32[2]>`."""
    layout: str
    """Of a GE tensor."""
    contents: list[Any]
    """The elements, flat and row-major, if there are at most 128 and they are known without reading weights. Those of a computed shape may be expressions."""


class SizedWeight(_SizedWeightRequired, _SizedWeightOptional):
    pass


class CostTotalsUncounted(TypedDict):
    """How many nodes `multiplyAdds` leaves out. It is a lower bound unless all three counts are 0."""
    unknownShapes: int
    unknownOps: int
    controlFlow: int
    """Nodes whose subgraphs run an unknown number of times."""


class CostTotals(TypedDict):
    weights: int
    """How many initializers, constant nodes and variables there are."""
    parameters: int
    weightBytes: int
    largestWeights: list[SizedWeight]
    """The five largest."""
    multiplyAdds: Dimension
    """Of one run: a number, a formula in the sizes, or null if none could be counted."""
    uncounted: CostTotalsUncounted
    """How many nodes `multiplyAdds` leaves out. It is a lower bound unless all three counts are 0."""


class CostPlace(TypedDict, total=False):
    node: str | None
    nodeId: str | None
    op: str | None


class WorkShare(TypedDict):
    multiplyAdds: int | str
    share: float
    """Of all multiply-adds, at `sampleSizes`; from 0 to 1."""


class _CostGroupRequired(TypedDict):
    multiplyAdds: int | str
    share: float
    """Of all multiply-adds, at `sampleSizes`; from 0 to 1."""
    name: str
    parameters: int
    weightBytes: int
    incomplete: bool
    """Whether the multiply-adds of one of its nodes are not counted."""


class _CostGroupOptional(TypedDict, total=False):
    node: str | None
    nodeId: str | None
    op: str | None


class CostGroup(_CostGroupRequired, _CostGroupOptional):
    pass


class CostDtypesValue(TypedDict):
    parameters: int
    weightBytes: int


class _CostUncountedNodesItemRequired(TypedDict):
    reason: Literal["unknownShapes", "unknownOps", "controlFlow"]


class _CostUncountedNodesItemOptional(TypedDict, total=False):
    node: str | None
    nodeId: str | None
    op: str | None


class CostUncountedNodesItem(_CostUncountedNodesItemRequired, _CostUncountedNodesItemOptional):
    pass


class _CostSubgraphsItemRequired(TypedDict):
    graph: str
    kind: Literal["branch", "loop", "other"]
    multiplyAdds: int | str
    """Of one run of the subgraph."""
    runs: Dimension
    """How many runs were counted."""
    worstCase: bool
    """Whether data picks the branch, so that the most costly is counted."""


class _CostSubgraphsItemOptional(TypedDict, total=False):
    node: str | None
    nodeId: str | None
    op: str | None


class CostSubgraphsItem(_CostSubgraphsItemRequired, _CostSubgraphsItemOptional):
    pass


class CostDuplicatesItemCopiesItem(TypedDict):
    name: str
    transposed: bool


class _CostDuplicatesItemRequired(TypedDict):
    dtype: str | None
    """By its NumPy name; null if it is unknown."""
    shape: Shape
    name: str
    bytes: int
    copies: list[CostDuplicatesItemCopiesItem]


class _CostDuplicatesItemOptional(TypedDict, total=False):
    type: str
    """The whole type, if it is not a dense tensor: `sequence<float32[2]>`."""
    layout: str
    """Of a GE tensor."""
    contents: list[Any]
    """The elements, flat and row-major, if there are at most 128 and they are known without reading weights. Those of a computed shape may be expressions."""


class CostDuplicatesItem(_CostDuplicatesItemRequired, _CostDuplicatesItemOptional):
    pass


class _CostQuantizationFloatNodesItemRequired(TypedDict):
    multiplyAdds: int | str
    share: float
    """Of all multiply-adds, at `sampleSizes`; from 0 to 1."""


class _CostQuantizationFloatNodesItemOptional(TypedDict, total=False):
    node: str | None
    nodeId: str | None
    op: str | None


class CostQuantizationFloatNodesItem(_CostQuantizationFloatNodesItemRequired, _CostQuantizationFloatNodesItemOptional):
    pass


class CostQuantization(TypedDict):
    """Null if nothing is quantized."""
    quantized: WorkShare
    weightsOnly: WorkShare
    float: WorkShare
    floatNodes: list[CostQuantizationFloatNodesItem]
    floatNodeCount: int
    brokenScales: list[Diagnostic]


class Cost(TypedDict):
    """The lists of nodes, subgraphs and duplicates have at most 100 items."""
    weights: int
    """How many initializers, constant nodes and variables there are."""
    parameters: int
    weightBytes: int
    largestWeights: list[SizedWeight]
    """The five largest."""
    multiplyAdds: Dimension
    """Of one run: a number, a formula in the sizes, or null if none could be counted."""
    uncounted: CostTotalsUncounted
    """How many nodes `multiplyAdds` leaves out. It is a lower bound unless all three counts are 0."""
    path: str
    by: Literal["module", "op", "node"]
    groups: list[CostGroup]
    """They add up to the totals. By node, each has the `nodeId` of its box in `model/view`, and a node that costs nothing is left out."""
    dtypes: dict[str, CostDtypesValue]
    """By the dtype that is stored."""
    peakActivationBytes: Dimension
    """As a formula, it may be a `max` of several."""
    peakAt: CostPlace | None
    """The peak's node at `sampleSizes`."""
    uncountedValues: int
    """How many values the peak leaves out."""
    uncountedNodes: list[CostUncountedNodesItem]
    subgraphs: list[CostSubgraphsItem]
    """Each branch or body that multiplies."""
    duplicates: list[CostDuplicatesItem]
    duplicateBytes: int
    """The bytes that the copies take."""
    uncomparedWeights: int
    """How many may be duplicates, but cannot be read."""
    quantization: CostQuantization | None
    """Null if nothing is quantized."""
    sampleSizes: dict[str, int]
    """The symbols of the formulas, with the sizes at which they are compared."""
    unusedDims: list[str]
    """The requested sizes that the model lacks."""


class _InfoSignaturesItemInputsItemRequired(TypedDict):
    dtype: str | None
    """By its NumPy name; null if it is unknown."""
    shape: Shape
    name: str
    key: str


class _InfoSignaturesItemInputsItemOptional(TypedDict, total=False):
    type: str
    """The whole type, if it is not a dense tensor: `sequence<float32[2]>`."""
    layout: str
    """Of a GE tensor."""
    contents: list[Any]
    """The elements, flat and row-major, if there are at most 128 and they are known without reading weights. Those of a computed shape may be expressions."""


class InfoSignaturesItemInputsItem(_InfoSignaturesItemInputsItemRequired, _InfoSignaturesItemInputsItemOptional):
    pass


class _InfoSignaturesItemOutputsItemRequired(TypedDict):
    dtype: str | None
    """By its NumPy name; null if it is unknown."""
    shape: Shape
    name: str
    key: str


class _InfoSignaturesItemOutputsItemOptional(TypedDict, total=False):
    type: str
    """The whole type, if it is not a dense tensor: `sequence<float32[2]>`."""
    layout: str
    """Of a GE tensor."""
    contents: list[Any]
    """The elements, flat and row-major, if there are at most 128 and they are known without reading weights. Those of a computed shape may be expressions."""


class InfoSignaturesItemOutputsItem(_InfoSignaturesItemOutputsItemRequired, _InfoSignaturesItemOutputsItemOptional):
    pass


class InfoSignaturesItem(TypedDict):
    name: str
    method: str | None
    inputs: list[InfoSignaturesItemInputsItem]
    outputs: list[InfoSignaturesItemOutputsItem]


class _InfoRequired(TypedDict):
    weights: int
    """How many initializers, constant nodes and variables there are."""
    parameters: int
    weightBytes: int
    largestWeights: list[SizedWeight]
    """The five largest."""
    multiplyAdds: Dimension
    """Of one run: a number, a formula in the sizes, or null if none could be counted."""
    uncounted: CostTotalsUncounted
    """How many nodes `multiplyAdds` leaves out. It is a lower bound unless all three counts are 0."""
    path: str
    format: Literal["onnx", "tensorflow", "ge"]
    irVersion: int
    producer: str | None
    producerVersion: str | None
    nodes: int
    """Those in subgraphs count, and those in functions' bodies do not."""
    subgraphs: int
    functions: int
    inputsWithDefaults: int
    """An input that has a default is a weight. It is counted here, and is not in `inputs`."""
    ops: dict[str, int]
    """The same count for each op."""
    opsets: dict[str, int]
    """The version of each domain; the default domain is the empty string. For TensorFlow it is the graph's producer version."""
    inputs: list[Value]
    outputs: list[Value]


class _InfoOptional(TypedDict, total=False):
    container: str
    """Of TensorFlow and GE: the kind of file."""
    properties: dict[str, str]
    """Of TensorFlow and GE: what else the file's header says."""
    outputsAreStated: bool
    """Of TensorFlow and GE. If false, the file names no outputs, and `outputs` has the values that nothing reads."""
    signatures: list[InfoSignaturesItem]
    """Of TensorFlow and GE. If there are any, the model's `inputs` and `outputs` are theirs."""


class Info(_InfoRequired, _InfoOptional):
    pass


Real: TypeAlias = float | str | bool | None
"""NaN and the infinities are the strings `NaN`, `Infinity` and `-Infinity`."""


class TensorStatistics(TypedDict):
    """Of the whole tensor; null for strings. `min`, `max`, `mean` and `std` cover the finite elements, and are null if there are none. Complex numbers count by their magnitude."""
    min: Real
    max: Real
    mean: Real
    std: Real
    zeros: int
    nans: int
    infinities: int


class _TensorRequired(TypedDict):
    dtype: str | None
    """By its NumPy name; null if it is unknown."""
    shape: Shape
    name: str
    graph: str
    elements: int
    bytes: int
    offset: int
    values: list[Any]
    """`limit` elements from `offset` on, flat and row-major. Each is written as a `Real`, and a complex number as `[real, imaginary]`."""
    statistics: TensorStatistics | None
    """Of the whole tensor; null for strings. `min`, `max`, `mean` and `std` cover the finite elements, and are null if there are none. Complex numbers count by their magnitude."""


class _TensorOptional(TypedDict, total=False):
    type: str
    """The whole type, if it is not a dense tensor: `sequence<float32[2]>`."""
    layout: str
    """Of a GE tensor."""
    contents: list[Any]
    """The elements, flat and row-major, if there are at most 128 and they are known without reading weights. Those of a computed shape may be expressions."""
    externalFile: str
    """Where the data lies, if not in the model."""
    storedElements: int
    """Of a sparse tensor, which otherwise reads as the dense one that it stands for."""


class Tensor(_TensorRequired, _TensorOptional):
    pass


class Page(TypedDict):
    total: int
    offset: int
    nextOffset: int | None
    """Null on the last page."""


class Detail(TypedDict):
    """One way in which two matched things differ."""
    aspect: str
    """Of a node: `attribute`, `input`, `output`, `type`, `weight` (it reads a changed one), `control-inputs`, `device`, `stream`, GE's `input-port` and `output-port`, or between a compiler's stages `op`. Of an input, output or weight: `type`, `values`, `position`, or `source` (an output now comes from elsewhere). Of a graph: `order`, which is `sorted` or `unsorted`. Of a function: `attribute`, for a default. Of the model or an opset: `version`, `format` or `signature`."""
    key: str | None
    """The name of the attribute or signature, or the slot of a node's input or output."""
    old: str | None
    """As the text view spells it; null on the side that lacks it. It may read the same as `new`, as when a name has passed to another value."""
    new: str | None


class ChangesOmittedItem(TypedDict):
    kind: str
    change: str
    count: int


class ChangesChangedItem(TypedDict):
    name: str | None
    """Null if the node has none."""
    nodeId: str
    """Such as `main#12`, or `graph3#0` in a subgraph or function. It holds for one revision of the file."""
    op: str
    domain: str
    graph: str
    oldNodeId: str
    details: list[Detail]


class ChangesOthersItem(TypedDict):
    kind: str
    """`model`, `opset`, `function`, `graph`, `input`, `weight` or `output`."""
    change: Literal["added", "removed", "changed"]
    name: str
    graph: str | None
    details: list[Detail]


class ChangesRenamedPortsItem(TypedDict):
    kind: str
    old: str
    new: str


class ChangesRenamed(TypedDict):
    nodes: int
    values: int
    ports: list[ChangesRenamedPortsItem]
    """The renamed inputs and outputs of the main graph."""


class ChangesUncompared(TypedDict):
    """The weights whose values were not compared."""
    weights: int
    bytes: int
    problem: str | None
    """What kept `weights` from reading them, if anything did."""


class Changes(TypedDict, total=False):
    """What differs between two models. With `brief`, a pass's step and `pass/apply` have none of it."""
    different: bool
    omitted: list[ChangesOmittedItem]
    """In a `brief` preview: the changes past the first 30 of their kind, which the lists leave out."""
    omittedLines: int
    """In a `brief` preview: how many lines past the first 10,000 `text` leaves out."""
    added: list[NodeName]
    """Nodes of the new model. Those of a subgraph are listed with its owner; those of a function that came or went are not."""
    removed: list[NodeName]
    """The same for the old model."""
    changed: list[ChangesChangedItem]
    """Nodes of the new model."""
    others: list[ChangesOthersItem]
    """Differences in anything but a node."""
    retyped: int
    """How many nodes have other output types only because something before them changed. They are in `text`, but not in `changed`."""
    moved: int
    """The fewest lines that must move to give the new order."""
    renamed: ChangesRenamed
    weightsCompared: bool
    """Whether the values of all matched tensors were compared."""
    uncompared: ChangesUncompared
    """The weights whose values were not compared."""
    text: str
    """A unified diff of the text views, headed `--- old` and `+++ new`. It is empty if there is no difference."""


class _DiffRequired(TypedDict):
    different: bool
    added: list[NodeName]
    """Nodes of the new model. Those of a subgraph are listed with its owner; those of a function that came or went are not."""
    removed: list[NodeName]
    """The same for the old model."""
    changed: list[ChangesChangedItem]
    """Nodes of the new model."""
    others: list[ChangesOthersItem]
    """Differences in anything but a node."""
    retyped: int
    """How many nodes have other output types only because something before them changed. They are in `text`, but not in `changed`."""
    moved: int
    """The fewest lines that must move to give the new order."""
    renamed: ChangesRenamed
    weightsCompared: bool
    """Whether the values of all matched tensors were compared."""
    uncompared: ChangesUncompared
    """The weights whose values were not compared."""
    text: str
    """A unified diff of the text views, headed `--- old` and `+++ new`. It is empty if there is no difference."""


class _DiffOptional(TypedDict, total=False):
    omitted: list[ChangesOmittedItem]
    """In a `brief` preview: the changes past the first 30 of their kind, which the lists leave out."""
    omittedLines: int
    """In a `brief` preview: how many lines past the first 10,000 `text` leaves out."""


class Diff(_DiffRequired, _DiffOptional):
    pass


class Dump(TypedDict):
    path: str
    number: int
    stage: str


class _HistoryStagesItemRequired(TypedDict):
    path: str
    number: int
    stage: str
    previous: str | None
    """The path of the dump that this one is compared with."""
    nodes: int | None
    """Null if the dump is unreadable."""
    introduced: list[Diagnostic]
    """The errors and warnings that this stage brought in."""
    resolved: list[Diagnostic]
    """Those that it cured."""


class _HistoryStagesItemOptional(TypedDict, total=False):
    different: bool
    omitted: list[ChangesOmittedItem]
    """In a `brief` preview: the changes past the first 30 of their kind, which the lists leave out."""
    omittedLines: int
    """In a `brief` preview: how many lines past the first 10,000 `text` leaves out."""
    added: list[NodeName]
    """Nodes of the new model. Those of a subgraph are listed with its owner; those of a function that came or went are not."""
    removed: list[NodeName]
    """The same for the old model."""
    changed: list[ChangesChangedItem]
    """Nodes of the new model."""
    others: list[ChangesOthersItem]
    """Differences in anything but a node."""
    retyped: int
    """How many nodes have other output types only because something before them changed. They are in `text`, but not in `changed`."""
    moved: int
    """The fewest lines that must move to give the new order."""
    renamed: ChangesRenamed
    weightsCompared: bool
    """Whether the values of all matched tensors were compared."""
    uncompared: ChangesUncompared
    """The weights whose values were not compared."""
    text: str
    """A unified diff of the text views, headed `--- old` and `+++ new`. It is empty if there is no difference."""


class HistoryStagesItem(_HistoryStagesItemRequired, _HistoryStagesItemOptional):
    pass


class _HistoryNodeEventsItemRequired(TypedDict):
    path: str
    number: int
    stage: str
    event: Literal["present", "added", "removed", "changed"]


class _HistoryNodeEventsItemOptional(TypedDict, total=False):
    op: str
    into: str | None
    """The node that a removed one was fused into."""
    details: list[Detail]


class HistoryNodeEventsItem(_HistoryNodeEventsItemRequired, _HistoryNodeEventsItemOptional):
    pass


class HistoryNode(TypedDict):
    """What happened to the node that the parameter `node` names."""
    name: str
    events: list[HistoryNodeEventsItem]
    removedBy: Dump | None


class History(TypedDict, total=False):
    """What a folder of numbered dumps adds to a diff."""
    path: str
    kind: str
    """Which dumps were read."""
    stages: list[HistoryStagesItem]
    node: HistoryNode
    """What happened to the node that the parameter `node` names."""


class Origin(TypedDict):
    name: str | None
    op: str
    nodeId: str


class ModelSize(TypedDict):
    nodes: int
    weightBytes: int


_PreviewStepsItemRequired = TypedDict("_PreviewStepsItemRequired", {
    "pass": str,
    "places": int,
    "lossy": bool,
    "nodes": int,
})


class _PreviewStepsItemOptional(TypedDict, total=False):
    different: bool
    omitted: list[ChangesOmittedItem]
    """In a `brief` preview: the changes past the first 30 of their kind, which the lists leave out."""
    omittedLines: int
    """In a `brief` preview: how many lines past the first 10,000 `text` leaves out."""
    added: list[NodeName]
    """Nodes of the new model. Those of a subgraph are listed with its owner; those of a function that came or went are not."""
    removed: list[NodeName]
    """The same for the old model."""
    changed: list[ChangesChangedItem]
    """Nodes of the new model."""
    others: list[ChangesOthersItem]
    """Differences in anything but a node."""
    retyped: int
    """How many nodes have other output types only because something before them changed. They are in `text`, but not in `changed`."""
    moved: int
    """The fewest lines that must move to give the new order."""
    renamed: ChangesRenamed
    weightsCompared: bool
    """Whether the values of all matched tensors were compared."""
    uncompared: ChangesUncompared
    """The weights whose values were not compared."""
    text: str
    """A unified diff of the text views, headed `--- old` and `+++ new`. It is empty if there is no difference."""


class PreviewStepsItem(_PreviewStepsItemRequired, _PreviewStepsItemOptional):
    pass


Skip = TypedDict("Skip", {
    "node": str | None,
    "nodeId": str | None,
    "op": str | None,
    "pass": str,
    "reason": str,
    "refused": bool,
})


PreviewOriginsItem = TypedDict("PreviewOriginsItem", {
    "name": str | None,
    "op": str,
    "nodeId": str,
    "from": list[Origin],
})


class _PreviewRequired(TypedDict):
    converted: bool
    """Whether the result has another format than the original."""
    before: ModelSize
    after: ModelSize
    remainingErrors: list[Diagnostic]
    """The result's errors that are not in `introduced`."""
    steps: list[PreviewStepsItem]
    """Each run of a pass that changed something, with its own diff."""
    skipped: list[Skip]
    """Near matches. Those that are `refused`, where the whole pass did not run, come first."""
    introduced: list[Diagnostic]
    """The diagnostics that only the result has. A fault that moved or was renamed is not among them."""
    resolved: list[Diagnostic]
    """Those that only the original has."""
    errors: int
    """How many errors the result has."""
    totals: dict[str, int]
    """The full lengths of `origins`, `skipped`, `introduced`, `resolved` and `remainingErrors`."""


class _PreviewOptional(TypedDict, total=False):
    different: bool
    omitted: list[ChangesOmittedItem]
    """In a `brief` preview: the changes past the first 30 of their kind, which the lists leave out."""
    omittedLines: int
    """In a `brief` preview: how many lines past the first 10,000 `text` leaves out."""
    added: list[NodeName]
    """Nodes of the new model. Those of a subgraph are listed with its owner; those of a function that came or went are not."""
    removed: list[NodeName]
    """The same for the old model."""
    changed: list[ChangesChangedItem]
    """Nodes of the new model."""
    others: list[ChangesOthersItem]
    """Differences in anything but a node."""
    retyped: int
    """How many nodes have other output types only because something before them changed. They are in `text`, but not in `changed`."""
    moved: int
    """The fewest lines that must move to give the new order."""
    renamed: ChangesRenamed
    weightsCompared: bool
    """Whether the values of all matched tensors were compared."""
    uncompared: ChangesUncompared
    """The weights whose values were not compared."""
    text: str
    """A unified diff of the text views, headed `--- old` and `+++ new`. It is empty if there is no difference."""
    resolvedWaste: str
    """With `brief`: the waste that is left out of `resolved`, summed up."""
    origins: list[PreviewOriginsItem]
    """Each new or fused node."""


class Preview(_PreviewRequired, _PreviewOptional):
    pass


class PassOptionsItem(TypedDict):
    name: str
    type: Literal["integer", "flag", "text", "path"]
    summary: str
    default: str | None


class _PassRequired(TypedDict):
    converter: str | None
    """The target whose converter it belongs to; null for a general pass."""
    name: str
    summary: str
    formats: list[Literal["onnx", "tensorflow", "ge"]]
    lossy: bool
    steps: list[str]
    options: list[PassOptionsItem]


class _PassOptional(TypedDict, total=False):
    places: int | None
    """Only with a `path`. Null where the pass cannot run, and `reason` then says why."""
    reason: str


class Pass(_PassRequired, _PassOptional):
    pass


class _RunInputRequired(TypedDict):
    dtype: str | None
    """By its NumPy name; null if it is unknown."""
    shape: Shape
    name: str
    origin: str
    """Whether it was fed, or how it was made up."""


class _RunInputOptional(TypedDict, total=False):
    type: str
    """The whole type, if it is not a dense tensor: `sequence<float32[2]>`."""
    layout: str
    """Of a GE tensor."""
    contents: list[Any]
    """The elements, flat and row-major, if there are at most 128 and they are known without reading weights. Those of a computed shape may be expressions."""


class RunInput(_RunInputRequired, _RunInputOptional):
    pass


class _RunOutputRequired(TypedDict):
    dtype: str | None
    """By its NumPy name; null if it is unknown."""
    shape: Shape
    name: str


class _RunOutputOptional(TypedDict, total=False):
    type: str
    """The whole type, if it is not a dense tensor: `sequence<float32[2]>`."""
    layout: str
    """Of a GE tensor."""
    contents: list[Any]
    """The elements, flat and row-major, if there are at most 128 and they are known without reading weights. Those of a computed shape may be expressions."""
    min: float | None
    max: float | None
    mean: float | None
    nans: int
    infinities: int
    values: list[float | str]
    """The first eight."""


class RunOutput(_RunOutputRequired, _RunOutputOptional):
    pass


class _NotRunRequired(TypedDict):
    graph: str
    reason: str


class _NotRunOptional(TypedDict, total=False):
    model: Literal["old", "new"]


class NotRun(_NotRunRequired, _NotRunOptional):
    pass


class Run(TypedDict):
    path: str
    runtime: str
    runs: int
    inputs: list[RunInput]
    outputs: list[RunOutput]
    """Those of the first run, as the inputs are."""
    diagnostics: list[Diagnostic]
    notRun: list[NotRun]
    """The subgraphs that no run reached."""


class _ComparedOutputRequired(TypedDict):
    dtype: str | None
    """By its NumPy name; null if it is unknown."""
    shape: Shape
    name: str
    oldName: str
    agree: bool
    compared: bool
    """False if it had no finite element in any run."""
    error: float
    maxError: float | None
    cosine: float | None


class _ComparedOutputOptional(TypedDict, total=False):
    type: str
    """The whole type, if it is not a dense tensor: `sequence<float32[2]>`."""
    layout: str
    """Of a GE tensor."""
    contents: list[Any]
    """The elements, flat and row-major, if there are at most 128 and they are known without reading weights. Those of a computed shape may be expressions."""
    partError: float
    """The largest error among the tensors that it joins."""
    message: str


class ComparedOutput(_ComparedOutputRequired, _ComparedOutputOptional):
    """An output, in the run in which it differs most. `maxError` and `cosine` are null for another shape or a NaN."""


class _CulpritRequired(TypedDict):
    node: str | None
    nodeId: str
    op: str
    graph: str
    oldNode: str | None
    error: float
    """What its own error alone does to the outputs."""
    estimated: bool
    """Whether the error is a share of a group's."""
    localError: float
    """The node's own error, when it reads the old model's values."""
    value: str | None
    """The value at which that was measured."""
    reads: bool
    """Whether the node only reads that value."""
    message: str


class _CulpritOptional(TypedDict, total=False):
    source: Source


class Culprit(_CulpritRequired, _CulpritOptional):
    pass


class Tolerance(TypedDict):
    precision: str
    error: float


class LeaveInFloat(TypedDict):
    """The old model's nodes to exclude from quantization, and the outputs' figures then."""
    nodes: list[str]
    error: float
    cosine: float
    quantized: int
    stillQuantized: int


class _ComparisonRequired(TypedDict):
    oldPath: str
    path: str
    runtime: str
    agree: bool
    verdict: str
    """The answer in words."""
    runs: int
    tolerance: Tolerance | None
    inputs: list[RunInput]
    outputs: list[ComparedOutput]
    culprits: list[Culprit]
    notRun: list[NotRun]
    diagnostics: list[Diagnostic]
    oldDiagnostics: list[Diagnostic]


class _ComparisonOptional(TypedDict, total=False):
    leaveInFloat: LeaveInFloat
    """The old model's nodes to exclude from quantization, and the outputs' figures then."""


class Comparison(_ComparisonRequired, _ComparisonOptional):
    pass


class WrittenFilesItem(TypedDict):
    path: str
    bytes: int


class _WrittenRequired(TypedDict):
    output: str | None
    """The path that was asked for."""
    files: list[WrittenFilesItem]
    """Each file that was written, the model's first."""


class _WrittenOptional(TypedDict, total=False):
    removedFiles: list[str]
    """What belonged to the replaced model alone, such as its `OUT.data` or `fingerprint.pb`."""
    notes: list[str]
    notWritten: str
    """Why nothing was written, if `output` is null."""
    verification: Comparison


class Written(_WrittenRequired, _WrittenOptional):
    pass


class _RemainingRequired(TypedDict):
    output: str | None
    """The path that was asked for."""
    files: list[WrittenFilesItem]
    """Each file that was written, the model's first."""
    remaining: list[Diagnostic]
    """The diagnostics of the written model."""
    errors: int
    """How many of those are errors."""


class _RemainingOptional(TypedDict, total=False):
    removedFiles: list[str]
    """What belonged to the replaced model alone, such as its `OUT.data` or `fingerprint.pb`."""
    notes: list[str]
    notWritten: str
    """Why nothing was written, if `output` is null."""
    verification: Comparison


class Remaining(_RemainingRequired, _RemainingOptional):
    pass


class _VertexRequired(TypedDict):
    id: str
    title: str


class _VertexOptional(TypedDict, total=False):
    name: str


class Vertex(_VertexRequired, _VertexOptional):
    pass


Mark: TypeAlias = Literal["added", "removed", "changed", "renamed"]


class _LabelRequired(TypedDict):
    kind: str
    key: str


class _LabelOptional(TypedDict, total=False):
    text: str
    source: str


class Label(_LabelRequired, _LabelOptional):
    pass


class _BoxRequired(TypedDict):
    id: str
    title: str
    kind: Literal["node", "input", "output", "missing", "scope", "run", "graph"]


class _BoxOptional(TypedDict, total=False):
    name: str
    parent: str
    subtitle: str
    category: str
    open: bool
    mark: Mark
    hiddenReaders: int
    nodes: int
    errors: int
    warnings: int
    added: int
    removed: int
    changed: int
    failingCalls: int
    """Calls of functions that have errors."""
    doubtfulCalls: int
    """Calls of functions that have only warnings."""
    heat: float
    """Its share of a heat map's whole."""
    heatText: str
    labels: list[Label]


class Box(_BoxRequired, _BoxOptional):
    """A node's id is its `nodeId` in the file at `path`, after `added:` or `removed:` if only the other model has it. A removed input or output has `removed:` too."""


class _FaultRequired(TypedDict):
    code: str
    severity: Severity
    message: str


class _FaultOptional(TypedDict, total=False):
    id: str


class Fault(_FaultRequired, _FaultOptional):
    pass


class _PlacedDiagnosticRequired(TypedDict):
    message: str
    graph: str | None
    node: str | None
    nodeId: str | None
    """Unique even for an unnamed node."""
    value: str | None
    code: str
    severity: Severity
    related: list[Note]
    fixes: list[Fix]
    relatedIds: list[str | None]


class _PlacedDiagnosticOptional(TypedDict, total=False):
    op: str
    """The node's op, if a node is at fault."""
    source: Source
    line: int
    """Only in a text model. Lines and columns count from 1."""
    column: int
    """Columns count bytes."""
    endLine: int
    endColumn: int
    """The end is exclusive."""
    excerpt: NoteExcerpt
    """The line to show, split around the fault. Only the first `excerpts` diagnostics of each code and severity have it."""
    rule: str
    """The stable name of the target's rule that gave it."""
    help: str
    """What to do about it, if there is advice."""
    id: str


class PlacedDiagnostic(_PlacedDiagnosticRequired, _PlacedDiagnosticOptional):
    """A diagnostic with the ids of its box and, note by note, of its notes' boxes."""


class _HotNodeRequired(TypedDict):
    id: str
    title: str
    heat: float
    heatText: str


class _HotNodeOptional(TypedDict, total=False):
    name: str
    module: str


class HotNode(_HotNodeRequired, _HotNodeOptional):
    pass


class _HeatRequired(TypedDict):
    measure: Literal["weightBytes", "multiplyAdds", "error"]
    whole: str
    """The total, or the largest error, as text."""
    hottest: list[HotNode]


class _HeatOptional(TypedDict, total=False):
    notes: list[str]
    run: Comparison


class Heat(_HeatRequired, _HeatOptional):
    pass


_EdgeRequired = TypedDict("_EdgeRequired", {
    "from": str,
    "to": str,
})


class _EdgeOptional(TypedDict, total=False):
    value: str
    """A control edge has none."""
    label: str
    mark: Mark
    control: bool


class Edge(_EdgeRequired, _EdgeOptional):
    pass


class _OtherChangeRequired(TypedDict):
    kind: str
    change: Mark
    name: str
    details: list[Detail]


class _OtherChangeOptional(TypedDict, total=False):
    id: str


class OtherChange(_OtherChangeRequired, _OtherChangeOptional):
    pass


class _PictureComparisonChangesItemRequired(TypedDict):
    id: str
    title: str
    mark: Mark


class _PictureComparisonChangesItemOptional(TypedDict, total=False):
    name: str
    removedInside: int


class PictureComparisonChangesItem(_PictureComparisonChangesItemRequired, _PictureComparisonChangesItemOptional):
    pass


class PictureComparison(TypedDict):
    retyped: int
    moved: int
    renamedNodes: int
    renamedValues: int
    uncomparedWeights: int
    otherCount: int
    """As many as a diff has others."""
    others: list[OtherChange]
    skipped: list[Skip]
    added: int
    removed: int
    changed: int
    different: bool
    changes: list[PictureComparisonChangesItem]


class _PictureRequired(TypedDict):
    graph: str
    nodes: int
    revision: int
    cutShort: bool
    boxes: list[Box]
    """Parents come first."""
    edges: list[Edge]
    counts: Counts
    faults: list[Fault]
    save: str
    """For a later request's since."""


class _PictureOptional(TypedDict, total=False):
    focus: str
    followed: dict[str, str]
    """After a save, the new id of each box that was shown and is still there."""
    heat: Heat
    comparison: PictureComparison


class Picture(_PictureRequired, _PictureOptional):
    pass


class _TargetRuleRequired(TypedDict):
    name: str
    code: str
    explanation: str
    cure: str


class _TargetRuleOptional(TypedDict, total=False):
    target: str
    """Absent if every target has the rule."""
    versions: list[str]
    ops: list[str]
    """This and the next two are absent unless a target's file states the rule."""
    effect: Literal["refuses", "changes", "accepts", "falls-back"]
    when: str


class TargetRule(_TargetRuleRequired, _TargetRuleOptional):
    pass


class TargetVersion(TypedDict):
    version: str
    source: str | None
    """Where its facts come from."""
    tested: str | None
    """Null if the real tool was never run."""


class _TargetRequired(TypedDict):
    name: str
    description: str
    format: str
    """Of the models that it describes."""
    versions: list[TargetVersion]
    """The oldest first."""


class _TargetOptional(TypedDict, total=False):
    rules: list[TargetRule]


class Target(_TargetRequired, _TargetOptional):
    pass


class _ManualPageRequired(TypedDict):
    code: str
    summary: str
    meaning: str
    example: str
    mended: str
    flags: str
    cure: str


class _ManualPageOptional(TypedDict, total=False):
    rule: str
    """Only on a rule's page, whose `code` is that of its diagnostics."""
    forms: list[TargetRule]
    """The rule in each target that has it."""


class ManualPage(_ManualPageRequired, _ManualPageOptional):
    pass


class _ErrorRequired(TypedDict):
    code: int
    message: str


class _ErrorOptional(TypedDict, total=False):
    data: Any


class Error(_ErrorRequired, _ErrorOptional):
    pass


class ModelUnsubscribeResult(TypedDict):
    wasSubscribed: bool


class FoundSuggestions(TypedDict, total=False):
    """If nothing matched: a better `op` or `name`, where there is one."""
    op: str
    name: str


class _FoundRequired(TypedDict):
    total: int
    offset: int
    nextOffset: int | None
    """Null on the last page."""
    nodes: list[ListedNode]


class _FoundOptional(TypedDict, total=False):
    suggestions: FoundSuggestions
    """If nothing matched: a better `op` or `name`, where there is one."""


class Found(_FoundRequired, _FoundOptional):
    pass


class NodesNodesItem(TypedDict):
    name: str | None
    """Null if the node has none."""
    nodeId: str
    """Such as `main#12`, or `graph3#0` in a subgraph or function. It holds for one revision of the file."""
    op: str
    domain: str
    graph: str
    text: str
    """The node's line of the text view."""
    distance: int
    """How many edges away the node is; negative if it comes before `name`."""


class Nodes(TypedDict):
    total: int
    nodes: list[NodesNodesItem]
    """In the order in which data flows."""


class ModelTextResult(TypedDict):
    total: int
    offset: int
    nextOffset: int | None
    """Null on the last page."""
    revision: int
    """Pages belong together only if this is the same."""
    text: str


class _ModelDiffResultRequired(TypedDict):
    different: bool
    added: list[NodeName]
    """Nodes of the new model. Those of a subgraph are listed with its owner; those of a function that came or went are not."""
    removed: list[NodeName]
    """The same for the old model."""
    changed: list[ChangesChangedItem]
    """Nodes of the new model."""
    others: list[ChangesOthersItem]
    """Differences in anything but a node."""
    retyped: int
    """How many nodes have other output types only because something before them changed. They are in `text`, but not in `changed`."""
    moved: int
    """The fewest lines that must move to give the new order."""
    renamed: ChangesRenamed
    weightsCompared: bool
    """Whether the values of all matched tensors were compared."""
    uncompared: ChangesUncompared
    """The weights whose values were not compared."""
    text: str
    """A unified diff of the text views, headed `--- old` and `+++ new`. It is empty if there is no difference."""


class _ModelDiffResultOptional(TypedDict, total=False):
    omitted: list[ChangesOmittedItem]
    """In a `brief` preview: the changes past the first 30 of their kind, which the lists leave out."""
    omittedLines: int
    """In a `brief` preview: how many lines past the first 10,000 `text` leaves out."""
    path: str
    kind: str
    """Which dumps were read."""
    stages: list[HistoryStagesItem]
    node: HistoryNode
    """What happened to the node that the parameter `node` names."""


class ModelDiffResult(_ModelDiffResultRequired, _ModelDiffResultOptional):
    pass


class PassListResult(TypedDict):
    passes: list[Pass]


class _AppliedRequired(TypedDict):
    converted: bool
    """Whether the result has another format than the original."""
    before: ModelSize
    after: ModelSize
    remainingErrors: list[Diagnostic]
    """The result's errors that are not in `introduced`."""
    steps: list[PreviewStepsItem]
    """Each run of a pass that changed something, with its own diff."""
    skipped: list[Skip]
    """Near matches. Those that are `refused`, where the whole pass did not run, come first."""
    introduced: list[Diagnostic]
    """The diagnostics that only the result has. A fault that moved or was renamed is not among them."""
    resolved: list[Diagnostic]
    """Those that only the original has."""
    errors: int
    """How many errors the result has."""
    totals: dict[str, int]
    """The full lengths of `origins`, `skipped`, `introduced`, `resolved` and `remainingErrors`."""
    output: str | None
    """The path that was asked for."""
    files: list[WrittenFilesItem]
    """Each file that was written, the model's first."""


class _AppliedOptional(TypedDict, total=False):
    different: bool
    omitted: list[ChangesOmittedItem]
    """In a `brief` preview: the changes past the first 30 of their kind, which the lists leave out."""
    omittedLines: int
    """In a `brief` preview: how many lines past the first 10,000 `text` leaves out."""
    added: list[NodeName]
    """Nodes of the new model. Those of a subgraph are listed with its owner; those of a function that came or went are not."""
    removed: list[NodeName]
    """The same for the old model."""
    changed: list[ChangesChangedItem]
    """Nodes of the new model."""
    others: list[ChangesOthersItem]
    """Differences in anything but a node."""
    retyped: int
    """How many nodes have other output types only because something before them changed. They are in `text`, but not in `changed`."""
    moved: int
    """The fewest lines that must move to give the new order."""
    renamed: ChangesRenamed
    weightsCompared: bool
    """Whether the values of all matched tensors were compared."""
    uncompared: ChangesUncompared
    """The weights whose values were not compared."""
    text: str
    """A unified diff of the text views, headed `--- old` and `+++ new`. It is empty if there is no difference."""
    resolvedWaste: str
    """With `brief`: the waste that is left out of `resolved`, summed up."""
    origins: list[PreviewOriginsItem]
    """Each new or fused node."""
    removedFiles: list[str]
    """What belonged to the replaced model alone, such as its `OUT.data` or `fingerprint.pb`."""
    notes: list[str]
    notWritten: str
    """Why nothing was written, if `output` is null."""
    verification: Comparison


class Applied(_AppliedRequired, _AppliedOptional):
    pass


class _FixedAppliedItemRequired(TypedDict):
    code: str
    message: str
    node: str | None
    title: str
    safe: bool


class _FixedAppliedItemOptional(TypedDict, total=False):
    rule: str
    """The target's rule that a rewrite answers."""
    op: str | None
    """Null for a rewrite of the whole model."""
    count: int
    """How many nodes were so rewritten; `node` is the first."""


class FixedAppliedItem(_FixedAppliedItemRequired, _FixedAppliedItemOptional):
    pass


class FixedUncuredItem(TypedDict):
    code: str
    rule: str
    message: str
    node: str | None
    op: str | None
    count: int
    reasons: list[str]
    """Why the rewrites that might have helped the first node were not made."""


class _FixedRequired(TypedDict):
    output: str | None
    """The path that was asked for."""
    files: list[WrittenFilesItem]
    """Each file that was written, the model's first."""
    remaining: list[Diagnostic]
    """The diagnostics of the written model."""
    errors: int
    """How many of those are errors."""
    applied: list[FixedAppliedItem]
    """Each fix, with the code, message and node of its fault."""
    uncured: list[FixedUncuredItem]
    """What the targets still refuse or get wrong."""


class _FixedOptional(TypedDict, total=False):
    removedFiles: list[str]
    """What belonged to the replaced model alone, such as its `OUT.data` or `fingerprint.pb`."""
    notes: list[str]
    notWritten: str
    """Why nothing was written, if `output` is null."""
    verification: Comparison


class Fixed(_FixedRequired, _FixedOptional):
    pass


class _ExtractedRequired(TypedDict):
    output: str | None
    """The path that was asked for."""
    files: list[WrittenFilesItem]
    """Each file that was written, the model's first."""
    remaining: list[Diagnostic]
    """The diagnostics of the written model."""
    errors: int
    """How many of those are errors."""
    nodes: int
    inputs: list[Value]
    outputs: list[Value]
    addedInputs: list[str]
    """The model's inputs that the part needs besides those that were named."""


class _ExtractedOptional(TypedDict, total=False):
    removedFiles: list[str]
    """What belonged to the replaced model alone, such as its `OUT.data` or `fingerprint.pb`."""
    notes: list[str]
    notWritten: str
    """Why nothing was written, if `output` is null."""
    verification: Comparison


class Extracted(_ExtractedRequired, _ExtractedOptional):
    pass


class _DetailsInputsItemRequired(TypedDict):
    dtype: str | None
    """By its NumPy name; null if it is unknown."""
    shape: Shape
    name: str


class _DetailsInputsItemOptional(TypedDict, total=False):
    type: str
    """The whole type, if it is not a dense tensor: `sequence<float32[2]>`."""
    layout: str
    """Of a GE tensor."""
    contents: list[Any]
    """The elements, flat and row-major, if there are at most 128 and they are known without reading weights. Those of a computed shape may be expressions."""
    port: str | None
    """The port's name, from the file or else from the op's schema."""
    portKind: Literal["required", "optional", "dynamic"]
    portGroup: str
    """The dynamic port that this is an instance of."""
    originDtype: str | None
    """This and the next two describe the tensor as the framework had it. They are null if not stated."""
    originShape: Shape
    originLayout: str | None
    shapeRange: list[list[int]]
    """`[low, high]` for each axis. A `high` of -1 means no bound."""
    originShapeRange: list[list[int]]
    offset: int | None
    """The tensor's place in device memory."""
    attributes: Attributes
    """The descriptor's other attributes."""
    producer: str | None
    """Its name, or its id if the name is missing or would lead to another node."""
    origin: Literal["node", "input", "weight", "absent", "unresolved"]
    produced: Type
    """The producer's type, where it is not the one that this port states."""
    source: Vertex


class DetailsInputsItem(_DetailsInputsItemRequired, _DetailsInputsItemOptional):
    pass


class _DetailsOutputsItemRequired(TypedDict):
    dtype: str | None
    """By its NumPy name; null if it is unknown."""
    shape: Shape
    name: str
    readers: list[Vertex]


class _DetailsOutputsItemOptional(TypedDict, total=False):
    type: str
    """The whole type, if it is not a dense tensor: `sequence<float32[2]>`."""
    layout: str
    """Of a GE tensor."""
    contents: list[Any]
    """The elements, flat and row-major, if there are at most 128 and they are known without reading weights. Those of a computed shape may be expressions."""
    port: str | None
    """The port's name, from the file or else from the op's schema."""
    portKind: Literal["required", "optional", "dynamic"]
    portGroup: str
    """The dynamic port that this is an instance of."""
    originDtype: str | None
    """This and the next two describe the tensor as the framework had it. They are null if not stated."""
    originShape: Shape
    originLayout: str | None
    shapeRange: list[list[int]]
    """`[low, high]` for each axis. A `high` of -1 means no bound."""
    originShapeRange: list[list[int]]
    offset: int | None
    """The tensor's place in device memory."""
    attributes: Attributes
    """The descriptor's other attributes."""
    consumers: list[str]
    """The first 1,000, each by its name or id as a producer is."""
    consumerCount: int
    isGraphOutput: bool


class DetailsOutputsItem(_DetailsOutputsItemRequired, _DetailsOutputsItemOptional):
    pass


class _DetailsRequired(TypedDict):
    kind: str
    """`node`, `input` or `weight`. Only the last two have a `dtype` and a `shape`."""
    name: str | None
    graph: str
    attributes: Attributes
    id: str
    inputs: list[DetailsInputsItem]
    outputs: list[DetailsOutputsItem]
    diagnostics: list[PlacedDiagnostic]


class _DetailsOptional(TypedDict, total=False):
    nodeId: str | None
    op: str | None
    domain: str
    controlInputs: list[str]
    """The names of the nodes that must run first."""
    controlOutputs: list[str]
    """The first 1,000 nodes that wait for it."""
    device: str
    subgraphNames: list[str]
    """Of a GE op, as the file lists them."""
    opId: int
    """A GE op's number."""
    stream: int
    """The stream that a GE op runs on."""
    attachedStreams: list[int]
    """The further streams that it uses."""
    workspaces: list[NodeFactsWorkspacesItem]
    """A GE op's scratch memory."""
    subgraphs: list[NodeFactsSubgraphsItem]
    captures: list[str]
    """The outer values that its subgraphs read."""
    function: str
    """Of a call: the path of the function's body."""
    source: Source
    dtype: str | None
    shape: Shape
    type: str
    layout: str
    calleeDiagnostics: list[PlacedDiagnostic]
    mark: Mark
    doc: str
    details: list[Detail]


class Details(_DetailsRequired, _DetailsOptional):
    pass


class _MatchesMatchesItemRequired(TypedDict):
    id: str
    title: str


class _MatchesMatchesItemOptional(TypedDict, total=False):
    name: str
    value: str


class MatchesMatchesItem(_MatchesMatchesItemRequired, _MatchesMatchesItemOptional):
    pass


class Matches(TypedDict):
    total: int
    matches: list[MatchesMatchesItem]


class _ShownTargetRequired(TypedDict):
    name: str
    version: str
    verdict: Literal["takes", "changes", "refuses", "unchecked"]
    reasons: list[str]
    """Rules, and codes of the model's own errors."""
    tested: bool
    """Whether this version was held to the real tool."""
    given: str
    """As the request named it."""
    faults: list[Fault]
    faultCount: int


class _ShownTargetOptional(TypedDict, total=False):
    oldest: str | None
    """Of a target with several versions: the oldest that takes the model, if any does."""


class ShownTarget(_ShownTargetRequired, _ShownTargetOptional):
    pass


class ShownTargets(TypedDict):
    available: list[str]
    targets: list[ShownTarget]


class ModelViewPageResult(TypedDict):
    html: str
    revision: int


class ModelDrawResult(TypedDict):
    output: str
    bytes: int
    drawn: int
    """How many nodes were drawn."""
    folded: int
    """How many groups were left folded."""


class FolderModelsResult(TypedDict):
    paths: list[str]
    """The models that `check` would find there, sorted."""


class TargetListResult(TypedDict):
    targets: list[Target]


class CodeListResult(TypedDict):
    codes: list[ManualPage]


class DaemonStatusResultMemory(TypedDict):
    """All but `evictions` are in bytes."""
    resident: int
    peak: int
    models: int
    budget: int
    evictions: int


class DaemonStatusResultModelsItem(TypedDict):
    path: str
    revision: int
    bytes: int
    subscribed: bool


class DaemonStatusResult(TypedDict):
    pid: int
    version: str
    build: str
    socket: str
    log: str
    memory: DaemonStatusResultMemory
    """All but `evictions` are in bytes."""
    models: list[DaemonStatusResultModelsItem]
    """The most recently used comes first."""


class DaemonExpectResult(TypedDict):
    matches: bool


class DaemonStopResult(TypedDict):
    stopped: bool
