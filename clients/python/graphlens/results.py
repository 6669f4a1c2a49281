"""The types of the results.

Generated from protocol/openrpc.json by tools/generate_client_types.py. Do not edit.
"""

from typing import Any, Literal, TypeAlias, TypedDict

from graphlens._report import Report as Report


Dimension: TypeAlias = int | str | None
"""A number, an expression in the inputs' symbols, or null if it is unknown."""


InputShapes: TypeAlias = dict[str, list[Dimension]] | list[str]


Shape: TypeAlias = list[Dimension] | None
"""Null if the rank is unknown."""


class _TypeRequired(TypedDict):
    dtype: str | None
    shape: Shape


class _TypeOptional(TypedDict, total=False):
    type: str
    """The whole type, if it is not a tensor."""
    layout: str


class Type(_TypeRequired, _TypeOptional):
    pass


class _ValueRequired(TypedDict):
    dtype: str | None
    shape: Shape
    name: str


class _ValueOptional(TypedDict, total=False):
    type: str
    """The whole type, if it is not a tensor."""
    layout: str
    contents: list[Any]
    """The elements, if they are few and known."""


class Value(_ValueRequired, _ValueOptional):
    pass


class Source(TypedDict, total=False):
    """What the exporter recorded of a node's origin."""
    file: str
    line: int
    code: str
    module: str


class NoteExcerpt(TypedDict):
    before: str
    marked: str
    after: str


class _NoteRequired(TypedDict):
    message: str
    graph: str | None
    node: str | None
    nodeId: str | None
    value: str | None


class _NoteOptional(TypedDict, total=False):
    op: str
    source: Source
    line: int
    column: int
    endLine: int
    endColumn: int
    excerpt: NoteExcerpt


class Note(_NoteRequired, _NoteOptional):
    pass


Severity: TypeAlias = Literal["error", "warning", "info"]


class _FixRequired(TypedDict):
    title: str
    safe: bool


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
    value: str | None
    code: str
    severity: Severity
    related: list[Note]
    fixes: list[Fix]


class _DiagnosticOptional(TypedDict, total=False):
    op: str
    source: Source
    line: int
    column: int
    endLine: int
    endColumn: int
    excerpt: NoteExcerpt
    rule: str
    """The stable name of the target's rule that gave it."""
    help: str


class Diagnostic(_DiagnosticRequired, _DiagnosticOptional):
    pass


class Counts(TypedDict):
    error: int
    warning: int
    info: int


class _SizeConditionRequired(TypedDict):
    holds: str
    """Reads as Python, over the symbols."""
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
    """For each open size, the [input, axis] places that have it."""
    conditions: list[SizeCondition]
    """A size that runs meets each."""
    branchConditions: list[SizeCondition]
    """Each must hold if data makes its graph run."""
    warnings: list[SizeCondition]
    """Where one fails, the model runs but mixes rows."""
    undecided: list[UndecidedSize]
    """The first 100."""
    undecidedTotal: int
    assumptions: list[str]
    """What was read into the sizes' names."""
    runsAtNoSize: bool
    example: dict[str, int] | None
    """The smallest sizes that meet the conditions; null if none were found."""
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
    nodes: int
    parsed: int
    checked: int


class _CheckRequired(TypedDict):
    path: str
    format: Literal["onnx", "tensorflow", "ge", None]
    revision: int
    diagnostics: list[Diagnostic]
    counts: Counts
    codes: dict[str, int]
    reparse: CheckReparse


class _CheckOptional(TypedDict, total=False):
    waste: Waste
    """The diagnostics of these codes, summed up, and the passes that remove what they name."""
    dims: list[str]
    """The symbols that the request asked sizes of."""
    targets: list[TargetVerdict]
    unusedDims: list[str]
    """Those of them that the model lacks."""


class Check(_CheckRequired, _CheckOptional):
    pass


Attributes: TypeAlias = dict[str, Any]
"""By name. A value is a number, a string, a list, or an object for a tensor, a graph or a type."""


class _PortRequired(TypedDict):
    dtype: str | None
    shape: Shape
    name: str


class _PortOptional(TypedDict, total=False):
    type: str
    """The whole type, if it is not a tensor."""
    layout: str
    contents: list[Any]
    """The elements, if they are few and known."""
    port: str | None
    portKind: Literal["required", "optional", "dynamic"]
    portGroup: str
    originDtype: str | None
    originShape: Shape
    originLayout: str | None
    shapeRange: list[list[int]]
    originShapeRange: list[list[int]]
    offset: int | None
    attributes: Attributes


class Port(_PortRequired, _PortOptional):
    pass


class _InputRequired(TypedDict):
    dtype: str | None
    shape: Shape
    name: str


class _InputOptional(TypedDict, total=False):
    type: str
    """The whole type, if it is not a tensor."""
    layout: str
    contents: list[Any]
    """The elements, if they are few and known."""
    port: str | None
    portKind: Literal["required", "optional", "dynamic"]
    portGroup: str
    originDtype: str | None
    originShape: Shape
    originLayout: str | None
    shapeRange: list[list[int]]
    originShapeRange: list[list[int]]
    offset: int | None
    attributes: Attributes
    producer: str | None
    origin: Literal["node", "input", "weight", "absent", "unresolved"]
    produced: Type
    """The producer's type, where it is not the one that this port states."""


class Input(_InputRequired, _InputOptional):
    pass


class _OutputRequired(TypedDict):
    dtype: str | None
    shape: Shape
    name: str


class _OutputOptional(TypedDict, total=False):
    type: str
    """The whole type, if it is not a tensor."""
    layout: str
    contents: list[Any]
    """The elements, if they are few and known."""
    port: str | None
    portKind: Literal["required", "optional", "dynamic"]
    portGroup: str
    originDtype: str | None
    originShape: Shape
    originLayout: str | None
    shapeRange: list[list[int]]
    originShapeRange: list[list[int]]
    offset: int | None
    attributes: Attributes
    consumers: list[str]
    consumerCount: int
    isGraphOutput: bool


class Output(_OutputRequired, _OutputOptional):
    pass


class NodeName(TypedDict):
    name: str | None
    nodeId: str
    op: str
    domain: str
    graph: str


class ListedNode(TypedDict):
    name: str | None
    nodeId: str
    op: str
    domain: str
    graph: str
    text: str


class NodeFactsWorkspacesItem(TypedDict):
    offset: int | None
    bytes: int | None


class NodeFactsSubgraphsItem(TypedDict):
    attribute: str
    graph: str
    nodes: int


class _NodeFactsRequired(TypedDict):
    kind: str
    name: str | None
    graph: str
    attributes: Attributes


class _NodeFactsOptional(TypedDict, total=False):
    nodeId: str | None
    op: str | None
    domain: str
    controlInputs: list[str]
    controlOutputs: list[str]
    device: str
    subgraphNames: list[str]
    opId: int
    stream: int
    attachedStreams: list[int]
    workspaces: list[NodeFactsWorkspacesItem]
    subgraphs: list[NodeFactsSubgraphsItem]
    captures: list[str]
    function: str
    source: Source
    dtype: str | None
    shape: Shape
    type: str
    layout: str


class NodeFacts(_NodeFactsRequired, _NodeFactsOptional):
    """A graph input or a weight reads as a node with no op and one output."""


class _NodeRequired(TypedDict):
    kind: str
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
    controlOutputs: list[str]
    device: str
    subgraphNames: list[str]
    opId: int
    stream: int
    attachedStreams: list[int]
    workspaces: list[NodeFactsWorkspacesItem]
    subgraphs: list[NodeFactsSubgraphsItem]
    captures: list[str]
    function: str
    source: Source
    dtype: str | None
    shape: Shape
    type: str
    layout: str


class Node(_NodeRequired, _NodeOptional):
    pass


class _SizedWeightRequired(TypedDict):
    dtype: str | None
    shape: Shape
    name: str
    bytes: int


class _SizedWeightOptional(TypedDict, total=False):
    type: str
    """The whole type, if it is not a tensor."""
    layout: str
    contents: list[Any]
    """The elements, if they are few and known."""


class SizedWeight(_SizedWeightRequired, _SizedWeightOptional):
    pass


class CostTotalsUncounted(TypedDict):
    """The nodes that `multiplyAdds` leaves out."""
    unknownShapes: int
    unknownOps: int
    controlFlow: int


class CostTotals(TypedDict):
    weights: int
    parameters: int
    weightBytes: int
    largestWeights: list[SizedWeight]
    multiplyAdds: Dimension
    uncounted: CostTotalsUncounted
    """The nodes that `multiplyAdds` leaves out."""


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
    shape: Shape
    name: str
    bytes: int
    copies: list[CostDuplicatesItemCopiesItem]


class _CostDuplicatesItemOptional(TypedDict, total=False):
    type: str
    """The whole type, if it is not a tensor."""
    layout: str
    contents: list[Any]
    """The elements, if they are few and known."""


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
    quantized: WorkShare
    weightsOnly: WorkShare
    float: WorkShare
    floatNodes: list[CostQuantizationFloatNodesItem]
    floatNodeCount: int
    brokenScales: list[Diagnostic]


class Cost(TypedDict):
    weights: int
    parameters: int
    weightBytes: int
    largestWeights: list[SizedWeight]
    multiplyAdds: Dimension
    uncounted: CostTotalsUncounted
    """The nodes that `multiplyAdds` leaves out."""
    path: str
    by: Literal["module", "op", "node"]
    groups: list[CostGroup]
    """They add up to the totals."""
    dtypes: dict[str, CostDtypesValue]
    peakActivationBytes: Dimension
    peakAt: CostPlace | None
    uncountedValues: int
    """How many values the peak leaves out."""
    uncountedNodes: list[CostUncountedNodesItem]
    subgraphs: list[CostSubgraphsItem]
    duplicates: list[CostDuplicatesItem]
    duplicateBytes: int
    uncomparedWeights: int
    """How many may be duplicates, but cannot be read."""
    quantization: CostQuantization | None
    sampleSizes: dict[str, int]
    """The symbols of the formulas, with the sizes at which they are compared."""
    unusedDims: list[str]
    """The requested sizes that the model lacks."""


class _InfoSignaturesItemInputsItemRequired(TypedDict):
    dtype: str | None
    shape: Shape
    name: str
    key: str


class _InfoSignaturesItemInputsItemOptional(TypedDict, total=False):
    type: str
    """The whole type, if it is not a tensor."""
    layout: str
    contents: list[Any]
    """The elements, if they are few and known."""


class InfoSignaturesItemInputsItem(_InfoSignaturesItemInputsItemRequired, _InfoSignaturesItemInputsItemOptional):
    pass


class _InfoSignaturesItemOutputsItemRequired(TypedDict):
    dtype: str | None
    shape: Shape
    name: str
    key: str


class _InfoSignaturesItemOutputsItemOptional(TypedDict, total=False):
    type: str
    """The whole type, if it is not a tensor."""
    layout: str
    contents: list[Any]
    """The elements, if they are few and known."""


class InfoSignaturesItemOutputsItem(_InfoSignaturesItemOutputsItemRequired, _InfoSignaturesItemOutputsItemOptional):
    pass


class InfoSignaturesItem(TypedDict):
    name: str
    method: str | None
    inputs: list[InfoSignaturesItemInputsItem]
    outputs: list[InfoSignaturesItemOutputsItem]


class _InfoRequired(TypedDict):
    weights: int
    parameters: int
    weightBytes: int
    largestWeights: list[SizedWeight]
    multiplyAdds: Dimension
    uncounted: CostTotalsUncounted
    """The nodes that `multiplyAdds` leaves out."""
    path: str
    format: Literal["onnx", "tensorflow", "ge"]
    irVersion: int
    producer: str | None
    producerVersion: str | None
    nodes: int
    subgraphs: int
    functions: int
    inputsWithDefaults: int
    ops: dict[str, int]
    opsets: dict[str, int]
    inputs: list[Value]
    outputs: list[Value]


class _InfoOptional(TypedDict, total=False):
    container: str
    properties: dict[str, str]
    outputsAreStated: bool
    signatures: list[InfoSignaturesItem]


class Info(_InfoRequired, _InfoOptional):
    pass


Real: TypeAlias = float | str | bool | None
"""A string for \"NaN\", \"Infinity\" and \"-Infinity\"."""


class TensorStatistics(TypedDict):
    min: Real
    max: Real
    mean: Real
    std: Real
    zeros: int
    nans: int
    infinities: int


class _TensorRequired(TypedDict):
    dtype: str | None
    shape: Shape
    name: str
    graph: str
    elements: int
    bytes: int
    offset: int
    values: list[Any]
    statistics: TensorStatistics | None


class _TensorOptional(TypedDict, total=False):
    type: str
    """The whole type, if it is not a tensor."""
    layout: str
    contents: list[Any]
    """The elements, if they are few and known."""
    externalFile: str
    storedElements: int


class Tensor(_TensorRequired, _TensorOptional):
    pass


class Page(TypedDict):
    total: int
    offset: int
    nextOffset: int | None


class Detail(TypedDict):
    aspect: str
    key: str | None
    old: str | None
    new: str | None


class ChangesChangedItem(TypedDict):
    name: str | None
    nodeId: str
    op: str
    domain: str
    graph: str
    oldNodeId: str
    details: list[Detail]


class ChangesOthersItem(TypedDict):
    kind: str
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


class ChangesUncompared(TypedDict):
    weights: int
    bytes: int
    problem: str | None


class Changes(TypedDict, total=False):
    """What differs between two models. With `brief`, a pass's step and `pass/apply` have none of it."""
    different: bool
    added: list[NodeName]
    removed: list[NodeName]
    changed: list[ChangesChangedItem]
    others: list[ChangesOthersItem]
    retyped: int
    moved: int
    renamed: ChangesRenamed
    weightsCompared: bool
    uncompared: ChangesUncompared
    text: str
    """A unified diff of the text views."""


class Diff(TypedDict):
    different: bool
    added: list[NodeName]
    removed: list[NodeName]
    changed: list[ChangesChangedItem]
    others: list[ChangesOthersItem]
    retyped: int
    moved: int
    renamed: ChangesRenamed
    weightsCompared: bool
    uncompared: ChangesUncompared
    text: str
    """A unified diff of the text views."""


class Dump(TypedDict):
    path: str
    number: int
    stage: str


class _HistoryStagesItemRequired(TypedDict):
    path: str
    number: int
    stage: str
    previous: str | None
    nodes: int | None
    introduced: list[Diagnostic]
    resolved: list[Diagnostic]


class _HistoryStagesItemOptional(TypedDict, total=False):
    different: bool
    added: list[NodeName]
    removed: list[NodeName]
    changed: list[ChangesChangedItem]
    others: list[ChangesOthersItem]
    retyped: int
    moved: int
    renamed: ChangesRenamed
    weightsCompared: bool
    uncompared: ChangesUncompared
    text: str
    """A unified diff of the text views."""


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
    details: list[Detail]


class HistoryNodeEventsItem(_HistoryNodeEventsItemRequired, _HistoryNodeEventsItemOptional):
    pass


class HistoryNode(TypedDict):
    name: str
    events: list[HistoryNodeEventsItem]
    removedBy: Dump | None


class History(TypedDict, total=False):
    """What a folder of numbered dumps adds to a diff."""
    path: str
    kind: str
    stages: list[HistoryStagesItem]
    node: HistoryNode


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
    added: list[NodeName]
    removed: list[NodeName]
    changed: list[ChangesChangedItem]
    others: list[ChangesOthersItem]
    retyped: int
    moved: int
    renamed: ChangesRenamed
    weightsCompared: bool
    uncompared: ChangesUncompared
    text: str
    """A unified diff of the text views."""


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
    before: ModelSize
    after: ModelSize
    remainingErrors: list[Diagnostic]
    """The result's errors that are not in `introduced`."""
    steps: list[PreviewStepsItem]
    skipped: list[Skip]
    introduced: list[Diagnostic]
    resolved: list[Diagnostic]
    errors: int
    totals: dict[str, int]


class _PreviewOptional(TypedDict, total=False):
    different: bool
    added: list[NodeName]
    removed: list[NodeName]
    changed: list[ChangesChangedItem]
    others: list[ChangesOthersItem]
    retyped: int
    moved: int
    renamed: ChangesRenamed
    weightsCompared: bool
    uncompared: ChangesUncompared
    text: str
    """A unified diff of the text views."""
    resolvedWaste: str
    """With `brief`: the waste that is left out of `resolved`, summed up."""
    origins: list[PreviewOriginsItem]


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
    reason: str


class Pass(_PassRequired, _PassOptional):
    pass


class _RunInputRequired(TypedDict):
    dtype: str | None
    shape: Shape
    name: str
    origin: str
    """Whether it was fed, or how it was made up."""


class _RunInputOptional(TypedDict, total=False):
    type: str
    """The whole type, if it is not a tensor."""
    layout: str
    contents: list[Any]
    """The elements, if they are few and known."""


class RunInput(_RunInputRequired, _RunInputOptional):
    pass


class _RunOutputRequired(TypedDict):
    dtype: str | None
    shape: Shape
    name: str


class _RunOutputOptional(TypedDict, total=False):
    type: str
    """The whole type, if it is not a tensor."""
    layout: str
    contents: list[Any]
    """The elements, if they are few and known."""
    min: float | None
    max: float | None
    mean: float | None
    nans: int
    infinities: int
    values: list[float | str]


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
    diagnostics: list[Diagnostic]
    notRun: list[NotRun]


class _ComparedOutputRequired(TypedDict):
    dtype: str | None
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
    """The whole type, if it is not a tensor."""
    layout: str
    contents: list[Any]
    """The elements, if they are few and known."""
    message: str


class ComparedOutput(_ComparedOutputRequired, _ComparedOutputOptional):
    pass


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
    value: str | None
    reads: bool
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
    files: list[WrittenFilesItem]


class _WrittenOptional(TypedDict, total=False):
    removedFiles: list[str]
    notes: list[str]
    notWritten: str
    """Why nothing was written, if `output` is null."""
    verification: Comparison


class Written(_WrittenRequired, _WrittenOptional):
    pass


class _RemainingRequired(TypedDict):
    output: str | None
    files: list[WrittenFilesItem]
    remaining: list[Diagnostic]
    errors: int


class _RemainingOptional(TypedDict, total=False):
    removedFiles: list[str]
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
    pass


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
    value: str | None
    code: str
    severity: Severity
    related: list[Note]
    fixes: list[Fix]
    relatedIds: list[str | None]


class _PlacedDiagnosticOptional(TypedDict, total=False):
    op: str
    source: Source
    line: int
    column: int
    endLine: int
    endColumn: int
    excerpt: NoteExcerpt
    rule: str
    """The stable name of the target's rule that gave it."""
    help: str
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
    op: str
    name: str


class _FoundRequired(TypedDict):
    total: int
    offset: int
    nextOffset: int | None
    nodes: list[ListedNode]


class _FoundOptional(TypedDict, total=False):
    suggestions: FoundSuggestions


class Found(_FoundRequired, _FoundOptional):
    pass


class NodesNodesItem(TypedDict):
    name: str | None
    nodeId: str
    op: str
    domain: str
    graph: str
    text: str
    distance: int


class Nodes(TypedDict):
    total: int
    nodes: list[NodesNodesItem]


class ModelTextResult(TypedDict):
    total: int
    offset: int
    nextOffset: int | None
    revision: int
    text: str


class _ModelDiffResultRequired(TypedDict):
    different: bool
    added: list[NodeName]
    removed: list[NodeName]
    changed: list[ChangesChangedItem]
    others: list[ChangesOthersItem]
    retyped: int
    moved: int
    renamed: ChangesRenamed
    weightsCompared: bool
    uncompared: ChangesUncompared
    text: str
    """A unified diff of the text views."""


class _ModelDiffResultOptional(TypedDict, total=False):
    path: str
    kind: str
    stages: list[HistoryStagesItem]
    node: HistoryNode


class ModelDiffResult(_ModelDiffResultRequired, _ModelDiffResultOptional):
    pass


class PassListResult(TypedDict):
    passes: list[Pass]


class _AppliedRequired(TypedDict):
    converted: bool
    before: ModelSize
    after: ModelSize
    remainingErrors: list[Diagnostic]
    """The result's errors that are not in `introduced`."""
    steps: list[PreviewStepsItem]
    skipped: list[Skip]
    introduced: list[Diagnostic]
    resolved: list[Diagnostic]
    errors: int
    totals: dict[str, int]
    output: str | None
    files: list[WrittenFilesItem]


class _AppliedOptional(TypedDict, total=False):
    different: bool
    added: list[NodeName]
    removed: list[NodeName]
    changed: list[ChangesChangedItem]
    others: list[ChangesOthersItem]
    retyped: int
    moved: int
    renamed: ChangesRenamed
    weightsCompared: bool
    uncompared: ChangesUncompared
    text: str
    """A unified diff of the text views."""
    resolvedWaste: str
    """With `brief`: the waste that is left out of `resolved`, summed up."""
    origins: list[PreviewOriginsItem]
    removedFiles: list[str]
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
    files: list[WrittenFilesItem]
    remaining: list[Diagnostic]
    errors: int
    applied: list[FixedAppliedItem]
    uncured: list[FixedUncuredItem]
    """What the targets still refuse or get wrong."""


class _FixedOptional(TypedDict, total=False):
    removedFiles: list[str]
    notes: list[str]
    notWritten: str
    """Why nothing was written, if `output` is null."""
    verification: Comparison


class Fixed(_FixedRequired, _FixedOptional):
    pass


class _ExtractedRequired(TypedDict):
    output: str | None
    files: list[WrittenFilesItem]
    remaining: list[Diagnostic]
    errors: int
    nodes: int
    inputs: list[Value]
    outputs: list[Value]
    addedInputs: list[str]


class _ExtractedOptional(TypedDict, total=False):
    removedFiles: list[str]
    notes: list[str]
    notWritten: str
    """Why nothing was written, if `output` is null."""
    verification: Comparison


class Extracted(_ExtractedRequired, _ExtractedOptional):
    pass


class _DetailsInputsItemRequired(TypedDict):
    dtype: str | None
    shape: Shape
    name: str


class _DetailsInputsItemOptional(TypedDict, total=False):
    type: str
    """The whole type, if it is not a tensor."""
    layout: str
    contents: list[Any]
    """The elements, if they are few and known."""
    port: str | None
    portKind: Literal["required", "optional", "dynamic"]
    portGroup: str
    originDtype: str | None
    originShape: Shape
    originLayout: str | None
    shapeRange: list[list[int]]
    originShapeRange: list[list[int]]
    offset: int | None
    attributes: Attributes
    producer: str | None
    origin: Literal["node", "input", "weight", "absent", "unresolved"]
    produced: Type
    """The producer's type, where it is not the one that this port states."""
    source: Vertex


class DetailsInputsItem(_DetailsInputsItemRequired, _DetailsInputsItemOptional):
    pass


class _DetailsOutputsItemRequired(TypedDict):
    dtype: str | None
    shape: Shape
    name: str
    readers: list[Vertex]


class _DetailsOutputsItemOptional(TypedDict, total=False):
    type: str
    """The whole type, if it is not a tensor."""
    layout: str
    contents: list[Any]
    """The elements, if they are few and known."""
    port: str | None
    portKind: Literal["required", "optional", "dynamic"]
    portGroup: str
    originDtype: str | None
    originShape: Shape
    originLayout: str | None
    shapeRange: list[list[int]]
    originShapeRange: list[list[int]]
    offset: int | None
    attributes: Attributes
    consumers: list[str]
    consumerCount: int
    isGraphOutput: bool


class DetailsOutputsItem(_DetailsOutputsItemRequired, _DetailsOutputsItemOptional):
    pass


class _DetailsRequired(TypedDict):
    kind: str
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
    controlOutputs: list[str]
    device: str
    subgraphNames: list[str]
    opId: int
    stream: int
    attachedStreams: list[int]
    workspaces: list[NodeFactsWorkspacesItem]
    subgraphs: list[NodeFactsSubgraphsItem]
    captures: list[str]
    function: str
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
    folded: int


class FolderModelsResult(TypedDict):
    paths: list[str]


class TargetListResult(TypedDict):
    targets: list[Target]


class CodeListResult(TypedDict):
    codes: list[ManualPage]


class DaemonStatusResultMemory(TypedDict):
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
    models: list[DaemonStatusResultModelsItem]


class DaemonExpectResult(TypedDict):
    matches: bool


class DaemonStopResult(TypedDict):
    stopped: bool
