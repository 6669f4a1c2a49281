// Generated from protocol/openrpc.json by tools/generate_client_types.py. Do not edit.

/** A number, an expression in the inputs' symbols such as `2*sequence + 1`, or null if it is unknown. */
export type Dimension = number | string | null;

export type InputShapes = Record<string, Dimension[]> | string[];

/** Null if the rank is unknown. */
export type Shape = Dimension[] | null;

export interface Type {
  /** By its NumPy name; null if it is unknown. */
  dtype: string | null;
  shape: Shape;
  /** The whole type, if it is not a dense tensor: `sequence<float32[2]>`. */
  type?: string;
  /** Of a GE tensor. */
  layout?: string;
}

export interface Value {
  /** By its NumPy name; null if it is unknown. */
  dtype: string | null;
  shape: Shape;
  /** The whole type, if it is not a dense tensor: `sequence<float32[2]>`. */
  type?: string;
  /** Of a GE tensor. */
  layout?: string;
  name: string;
  /** The elements, flat and row-major, if there are at most 128 and they are known without reading weights. Those of a computed shape may be expressions. */
  contents?: unknown[];
}

/** What the exporter recorded of a node's origin. */
export interface Source {
  file?: string;
  line?: number;
  code?: string;
  module?: string;
}

/** The line to show, split around the fault. Only the first `excerpts` diagnostics of each code and severity have it. */
export interface NoteExcerpt {
  before: string;
  marked: string;
  after: string;
}

/** A message and its place in the model. */
export interface Note {
  message: string;
  graph: string | null;
  node: string | null;
  /** Unique even for an unnamed node. */
  nodeId: string | null;
  value: string | null;
  /** The node's op, if a node is at fault. */
  op?: string;
  source?: Source;
  /** Only in a text model. Lines and columns count from 1. */
  line?: number;
  /** Columns count bytes. */
  column?: number;
  endLine?: number;
  /** The end is exclusive. */
  endColumn?: number;
  /** The line to show, split around the fault. Only the first `excerpts` diagnostics of each code and severity have it. */
  excerpt?: NoteExcerpt;
}

export type Severity = "error" | "warning" | "info";

export interface Fix {
  title: string;
  /** Whether the fix cannot change the model's meaning. */
  safe: boolean;
  /** If the fix is to run passes: those, as `pass/apply` takes them. */
  passes?: string;
}

export interface Diagnostic {
  message: string;
  graph: string | null;
  node: string | null;
  /** Unique even for an unnamed node. */
  nodeId: string | null;
  value: string | null;
  /** The node's op, if a node is at fault. */
  op?: string;
  source?: Source;
  /** Only in a text model. Lines and columns count from 1. */
  line?: number;
  /** Columns count bytes. */
  column?: number;
  endLine?: number;
  /** The end is exclusive. */
  endColumn?: number;
  /** The line to show, split around the fault. Only the first `excerpts` diagnostics of each code and severity have it. */
  excerpt?: NoteExcerpt;
  code: string;
  /** The stable name of the target's rule that gave it. */
  rule?: string;
  severity: Severity;
  related: Note[];
  fixes: Fix[];
  /** What to do about it, if there is advice. */
  help?: string;
}

export interface Counts {
  error: number;
  warning: number;
  info: number;
}

export interface SizeCondition {
  /** The condition, as a Python expression in the symbols. */
  holds: string;
  message: string;
  graph: string | null;
  node: string | null;
  nodeId: string | null;
  value?: string | null;
  op: string;
  source?: Source;
  line?: number;
  column?: number;
  endLine?: number;
  endColumn?: number;
  /** What the node does with the sizes. */
  reason: string;
  /** The constant that holds the number, where it is known. */
  origin?: Note;
  help: string;
  symbols: string[];
  /** Sizes that were asked for, and break it. */
  failsAt?: Record<string, number>;
}

export interface UndecidedSize {
  message?: string;
  graph: string | null;
  node: string | null;
  nodeId: string | null;
  value?: string | null;
  op?: string;
  source?: Source;
  line?: number;
  column?: number;
  endLine?: number;
  endColumn?: number;
  reason: string;
}

export interface Sizes {
  path: string;
  revision: number;
  /** For each open size, the `[input, axis]` places that have it. */
  symbols: Record<string, ((string | number)[])[]>;
  /** A size that runs meets each. */
  conditions: SizeCondition[];
  /** Each must hold if data makes its graph run. */
  branchConditions: SizeCondition[];
  /** Where one of these fails, the model runs, but a Reshape mixes its rows. */
  warnings: SizeCondition[];
  /** The first 100 nodes at which something cannot be decided. */
  undecided: UndecidedSize[];
  undecidedTotal: number;
  /** What was read into the sizes' names. */
  assumptions: string[];
  /** Whether the conditions contradict each other. */
  runsAtNoSize: boolean;
  /** The smallest sizes that meet the conditions; null if a bounded search finds none. */
  example: Record<string, number> | null;
  /** The same, nearest to those that were asked for. */
  nearest?: Record<string, number> | null;
  /** Whether `nearest` is what was asked for. It has no size of 0. */
  meetsAsked?: boolean;
  /** The model's first 100 other errors. */
  errors: Diagnostic[];
}

export interface TargetVerdict {
  name: string;
  version: string;
  verdict: "takes" | "changes" | "refuses" | "unchecked";
  /** Rules, and codes of the model's own errors. */
  reasons: string[];
  /** Whether this version was held to the real tool. */
  tested: boolean;
  /** Of a target with several versions: the oldest that takes the model, if any does. */
  oldest?: string | null;
}

/** The diagnostics of these codes, summed up, and the passes that remove what they name. */
export interface Waste {
  codes: string[];
  summary: string;
  passes: string[];
}

/** The work that this revision took: how many of its nodes were parsed and checked anew. */
export interface CheckReparse {
  nodes: number;
  parsed: number;
  checked: number;
}

export interface Check {
  path: string;
  /** Null for an unreadable file of no known format. */
  format: "onnx" | "tensorflow" | "ge" | null;
  /** Grows with each save, for as long as the daemon runs. */
  revision: number;
  /** In a stable order. */
  diagnostics: Diagnostic[];
  /** How many diagnostics there are of each severity, listed or not. */
  counts: Counts;
  /** The same for each code. */
  codes: Record<string, number>;
  /** The diagnostics of these codes, summed up, and the passes that remove what they name. */
  waste?: Waste;
  /** The symbols that the request asked sizes of. */
  dims?: string[];
  targets?: TargetVerdict[];
  /** The symbols in `dims` that the model lacks. */
  unusedDims?: string[];
  /** The work that this revision took: how many of its nodes were parsed and checked anew. */
  reparse: CheckReparse;
}

/** A node's attributes by name; defaults are not filled in. A value is a number, a string, a list, a tensor (`dtype`, `shape`, `contents`), `{"graph": PATH}`, or `{"reference": NAME}` for a function's attribute. TensorFlow and GE add booleans, dtypes by name, shapes, `{"bytes": COUNT}`, and `{"function": NAME}` or `{"group": NAME}` with `attributes` of their own. */
export type Attributes = Record<string, unknown>;

/** An input or output of a node. Only GE has the fields after `port`. There, `dtype`, `shape` and `layout` describe the tensor on the device, as this op states it. */
export interface Port {
  /** By its NumPy name; null if it is unknown. */
  dtype: string | null;
  shape: Shape;
  /** The whole type, if it is not a dense tensor: `sequence<float32[2]>`. */
  type?: string;
  /** Of a GE tensor. */
  layout?: string;
  name: string;
  /** The elements, flat and row-major, if there are at most 128 and they are known without reading weights. Those of a computed shape may be expressions. */
  contents?: unknown[];
  /** The port's name, from the file or else from the op's schema. */
  port?: string | null;
  portKind?: "required" | "optional" | "dynamic";
  /** The dynamic port that this is an instance of. */
  portGroup?: string;
  /** This and the next two describe the tensor as the framework had it. They are null if not stated. */
  originDtype?: string | null;
  originShape?: Shape;
  originLayout?: string | null;
  /** `[low, high]` for each axis. A `high` of -1 means no bound. */
  shapeRange?: number[][];
  originShapeRange?: number[][];
  /** The tensor's place in device memory. */
  offset?: number | null;
  /** The descriptor's other attributes. */
  attributes?: Attributes;
}

export interface Input {
  /** By its NumPy name; null if it is unknown. */
  dtype: string | null;
  shape: Shape;
  /** The whole type, if it is not a dense tensor: `sequence<float32[2]>`. */
  type?: string;
  /** Of a GE tensor. */
  layout?: string;
  name: string;
  /** The elements, flat and row-major, if there are at most 128 and they are known without reading weights. Those of a computed shape may be expressions. */
  contents?: unknown[];
  /** The port's name, from the file or else from the op's schema. */
  port?: string | null;
  portKind?: "required" | "optional" | "dynamic";
  /** The dynamic port that this is an instance of. */
  portGroup?: string;
  /** This and the next two describe the tensor as the framework had it. They are null if not stated. */
  originDtype?: string | null;
  originShape?: Shape;
  originLayout?: string | null;
  /** `[low, high]` for each axis. A `high` of -1 means no bound. */
  shapeRange?: number[][];
  originShapeRange?: number[][];
  /** The tensor's place in device memory. */
  offset?: number | null;
  /** The descriptor's other attributes. */
  attributes?: Attributes;
  /** Its name, or its id if the name is missing or would lead to another node. */
  producer?: string | null;
  origin?: "node" | "input" | "weight" | "absent" | "unresolved";
  /** The producer's type, where it is not the one that this port states. */
  produced?: Type;
}

export interface Output {
  /** By its NumPy name; null if it is unknown. */
  dtype: string | null;
  shape: Shape;
  /** The whole type, if it is not a dense tensor: `sequence<float32[2]>`. */
  type?: string;
  /** Of a GE tensor. */
  layout?: string;
  name: string;
  /** The elements, flat and row-major, if there are at most 128 and they are known without reading weights. Those of a computed shape may be expressions. */
  contents?: unknown[];
  /** The port's name, from the file or else from the op's schema. */
  port?: string | null;
  portKind?: "required" | "optional" | "dynamic";
  /** The dynamic port that this is an instance of. */
  portGroup?: string;
  /** This and the next two describe the tensor as the framework had it. They are null if not stated. */
  originDtype?: string | null;
  originShape?: Shape;
  originLayout?: string | null;
  /** `[low, high]` for each axis. A `high` of -1 means no bound. */
  shapeRange?: number[][];
  originShapeRange?: number[][];
  /** The tensor's place in device memory. */
  offset?: number | null;
  /** The descriptor's other attributes. */
  attributes?: Attributes;
  /** The first 1,000, each by its name or id as a producer is. */
  consumers?: string[];
  consumerCount?: number;
  isGraphOutput?: boolean;
}

export interface NodeName {
  /** Null if the node has none. */
  name: string | null;
  /** Such as `main#12`, or `graph3#0` in a subgraph or function. It holds for one revision of the file. */
  nodeId: string;
  op: string;
  domain: string;
  graph: string;
}

export interface ListedNode {
  /** Null if the node has none. */
  name: string | null;
  /** Such as `main#12`, or `graph3#0` in a subgraph or function. It holds for one revision of the file. */
  nodeId: string;
  op: string;
  domain: string;
  graph: string;
  /** The node's line of the text view. */
  text: string;
}

export interface NodeFactsWorkspacesItem {
  offset: number | null;
  bytes: number | null;
}

export interface NodeFactsSubgraphsItem {
  attribute: string;
  graph: string;
  nodes: number;
}

/** A graph input or a weight reads as a node with no op, whose single output is itself. */
export interface NodeFacts {
  /** `node`, `input` or `weight`. Only the last two have a `dtype` and a `shape`. */
  kind: string;
  name: string | null;
  graph: string;
  attributes: Attributes;
  nodeId?: string | null;
  op?: string | null;
  domain?: string;
  /** The names of the nodes that must run first. */
  controlInputs?: string[];
  /** The first 1,000 nodes that wait for it. */
  controlOutputs?: string[];
  device?: string;
  /** Of a GE op, as the file lists them. */
  subgraphNames?: string[];
  /** A GE op's number. */
  opId?: number;
  /** The stream that a GE op runs on. */
  stream?: number;
  /** The further streams that it uses. */
  attachedStreams?: number[];
  /** A GE op's scratch memory. */
  workspaces?: NodeFactsWorkspacesItem[];
  subgraphs?: NodeFactsSubgraphsItem[];
  /** The outer values that its subgraphs read. */
  captures?: string[];
  /** Of a call: the path of the function's body. */
  function?: string;
  source?: Source;
  dtype?: string | null;
  shape?: Shape;
  type?: string;
  layout?: string;
}

export interface Node {
  /** `node`, `input` or `weight`. Only the last two have a `dtype` and a `shape`. */
  kind: string;
  name: string | null;
  graph: string;
  attributes: Attributes;
  nodeId?: string | null;
  op?: string | null;
  domain?: string;
  /** The names of the nodes that must run first. */
  controlInputs?: string[];
  /** The first 1,000 nodes that wait for it. */
  controlOutputs?: string[];
  device?: string;
  /** Of a GE op, as the file lists them. */
  subgraphNames?: string[];
  /** A GE op's number. */
  opId?: number;
  /** The stream that a GE op runs on. */
  stream?: number;
  /** The further streams that it uses. */
  attachedStreams?: number[];
  /** A GE op's scratch memory. */
  workspaces?: NodeFactsWorkspacesItem[];
  subgraphs?: NodeFactsSubgraphsItem[];
  /** The outer values that its subgraphs read. */
  captures?: string[];
  /** Of a call: the path of the function's body. */
  function?: string;
  source?: Source;
  dtype?: string | null;
  shape?: Shape;
  type?: string;
  layout?: string;
  inputs: Input[];
  outputs: Output[];
}

export interface SizedWeight {
  /** By its NumPy name; null if it is unknown. */
  dtype: string | null;
  shape: Shape;
  /** The whole type, if it is not a dense tensor: `sequence<float32[2]>`. */
  type?: string;
  /** Of a GE tensor. */
  layout?: string;
  name: string;
  /** The elements, flat and row-major, if there are at most 128 and they are known without reading weights. Those of a computed shape may be expressions. */
  contents?: unknown[];
  bytes: number;
}

/** How many nodes `multiplyAdds` leaves out. It is a lower bound unless all three counts are 0. */
export interface CostTotalsUncounted {
  unknownShapes: number;
  unknownOps: number;
  /** Nodes whose subgraphs run an unknown number of times. */
  controlFlow: number;
}

export interface CostTotals {
  /** How many initializers, constant nodes and variables there are. */
  weights: number;
  parameters: number;
  weightBytes: number;
  /** The five largest. */
  largestWeights: SizedWeight[];
  /** Of one run: a number, a formula in the sizes, or null if none could be counted. */
  multiplyAdds: Dimension;
  /** How many nodes `multiplyAdds` leaves out. It is a lower bound unless all three counts are 0. */
  uncounted: CostTotalsUncounted;
}

export interface CostPlace {
  node?: string | null;
  nodeId?: string | null;
  op?: string | null;
}

export interface WorkShare {
  multiplyAdds: number | string;
  /** Of all multiply-adds, at `sampleSizes`; from 0 to 1. */
  share: number;
}

export interface CostGroup {
  multiplyAdds: number | string;
  /** Of all multiply-adds, at `sampleSizes`; from 0 to 1. */
  share: number;
  node?: string | null;
  nodeId?: string | null;
  op?: string | null;
  name: string;
  parameters: number;
  weightBytes: number;
  /** Whether the multiply-adds of one of its nodes are not counted. */
  incomplete: boolean;
}

export interface CostDtypesValue {
  parameters: number;
  weightBytes: number;
}

export interface CostUncountedNodesItem {
  node?: string | null;
  nodeId?: string | null;
  op?: string | null;
  reason: "unknownShapes" | "unknownOps" | "controlFlow";
}

export interface CostSubgraphsItem {
  node?: string | null;
  nodeId?: string | null;
  op?: string | null;
  graph: string;
  kind: "branch" | "loop" | "other";
  /** Of one run of the subgraph. */
  multiplyAdds: number | string;
  /** How many runs were counted. */
  runs: Dimension;
  /** Whether data picks the branch, so that the most costly is counted. */
  worstCase: boolean;
}

export interface CostDuplicatesItemCopiesItem {
  name: string;
  transposed: boolean;
}

export interface CostDuplicatesItem {
  /** By its NumPy name; null if it is unknown. */
  dtype: string | null;
  shape: Shape;
  /** The whole type, if it is not a dense tensor: `sequence<float32[2]>`. */
  type?: string;
  /** Of a GE tensor. */
  layout?: string;
  name: string;
  /** The elements, flat and row-major, if there are at most 128 and they are known without reading weights. Those of a computed shape may be expressions. */
  contents?: unknown[];
  bytes: number;
  copies: CostDuplicatesItemCopiesItem[];
}

export interface CostQuantizationFloatNodesItem {
  multiplyAdds: number | string;
  /** Of all multiply-adds, at `sampleSizes`; from 0 to 1. */
  share: number;
  node?: string | null;
  nodeId?: string | null;
  op?: string | null;
}

/** Null if nothing is quantized. */
export interface CostQuantization {
  quantized: WorkShare;
  weightsOnly: WorkShare;
  float: WorkShare;
  floatNodes: CostQuantizationFloatNodesItem[];
  floatNodeCount: number;
  brokenScales: Diagnostic[];
}

/** The lists of nodes, subgraphs and duplicates have at most 100 items. */
export interface Cost {
  /** How many initializers, constant nodes and variables there are. */
  weights: number;
  parameters: number;
  weightBytes: number;
  /** The five largest. */
  largestWeights: SizedWeight[];
  /** Of one run: a number, a formula in the sizes, or null if none could be counted. */
  multiplyAdds: Dimension;
  /** How many nodes `multiplyAdds` leaves out. It is a lower bound unless all three counts are 0. */
  uncounted: CostTotalsUncounted;
  path: string;
  by: "module" | "op" | "node";
  /** They add up to the totals. By node, each has the `nodeId` of its box in `model/view`, and a node that costs nothing is left out. */
  groups: CostGroup[];
  /** By the dtype that is stored. */
  dtypes: Record<string, CostDtypesValue>;
  /** As a formula, it may be a `max` of several. */
  peakActivationBytes: Dimension;
  /** The peak's node at `sampleSizes`. */
  peakAt: CostPlace | null;
  /** How many values the peak leaves out. */
  uncountedValues: number;
  uncountedNodes: CostUncountedNodesItem[];
  /** Each branch or body that multiplies. */
  subgraphs: CostSubgraphsItem[];
  duplicates: CostDuplicatesItem[];
  /** The bytes that the copies take. */
  duplicateBytes: number;
  /** How many may be duplicates, but cannot be read. */
  uncomparedWeights: number;
  /** Null if nothing is quantized. */
  quantization: CostQuantization | null;
  /** The symbols of the formulas, with the sizes at which they are compared. */
  sampleSizes: Record<string, number>;
  /** The requested sizes that the model lacks. */
  unusedDims: string[];
}

export interface InfoSignaturesItemInputsItem {
  /** By its NumPy name; null if it is unknown. */
  dtype: string | null;
  shape: Shape;
  /** The whole type, if it is not a dense tensor: `sequence<float32[2]>`. */
  type?: string;
  /** Of a GE tensor. */
  layout?: string;
  name: string;
  /** The elements, flat and row-major, if there are at most 128 and they are known without reading weights. Those of a computed shape may be expressions. */
  contents?: unknown[];
  key: string;
}

export interface InfoSignaturesItemOutputsItem {
  /** By its NumPy name; null if it is unknown. */
  dtype: string | null;
  shape: Shape;
  /** The whole type, if it is not a dense tensor: `sequence<float32[2]>`. */
  type?: string;
  /** Of a GE tensor. */
  layout?: string;
  name: string;
  /** The elements, flat and row-major, if there are at most 128 and they are known without reading weights. Those of a computed shape may be expressions. */
  contents?: unknown[];
  key: string;
}

export interface InfoSignaturesItem {
  name: string;
  method: string | null;
  inputs: InfoSignaturesItemInputsItem[];
  outputs: InfoSignaturesItemOutputsItem[];
}

export interface Info {
  /** How many initializers, constant nodes and variables there are. */
  weights: number;
  parameters: number;
  weightBytes: number;
  /** The five largest. */
  largestWeights: SizedWeight[];
  /** Of one run: a number, a formula in the sizes, or null if none could be counted. */
  multiplyAdds: Dimension;
  /** How many nodes `multiplyAdds` leaves out. It is a lower bound unless all three counts are 0. */
  uncounted: CostTotalsUncounted;
  path: string;
  format: "onnx" | "tensorflow" | "ge";
  irVersion: number;
  producer: string | null;
  producerVersion: string | null;
  /** Those in subgraphs count, and those in functions' bodies do not. */
  nodes: number;
  subgraphs: number;
  functions: number;
  /** An input that has a default is a weight. It is counted here, and is not in `inputs`. */
  inputsWithDefaults: number;
  /** The same count for each op. */
  ops: Record<string, number>;
  /** The version of each domain; the default domain is the empty string. For TensorFlow it is the graph's producer version. */
  opsets: Record<string, number>;
  inputs: Value[];
  outputs: Value[];
  /** Of TensorFlow and GE: the kind of file. */
  container?: string;
  /** Of TensorFlow and GE: what else the file's header says. */
  properties?: Record<string, string>;
  /** Of TensorFlow and GE. If false, the file names no outputs, and `outputs` has the values that nothing reads. */
  outputsAreStated?: boolean;
  /** Of TensorFlow and GE. If there are any, the model's `inputs` and `outputs` are theirs. */
  signatures?: InfoSignaturesItem[];
}

/** NaN and the infinities are the strings `NaN`, `Infinity` and `-Infinity`. */
export type Real = number | string | boolean | null;

/** Of the whole tensor; null for strings. `min`, `max`, `mean` and `std` cover the finite elements, and are null if there are none. Complex numbers count by their magnitude. */
export interface TensorStatistics {
  min: Real;
  max: Real;
  mean: Real;
  std: Real;
  zeros: number;
  nans: number;
  infinities: number;
}

export interface Tensor {
  /** By its NumPy name; null if it is unknown. */
  dtype: string | null;
  shape: Shape;
  /** The whole type, if it is not a dense tensor: `sequence<float32[2]>`. */
  type?: string;
  /** Of a GE tensor. */
  layout?: string;
  name: string;
  /** The elements, flat and row-major, if there are at most 128 and they are known without reading weights. Those of a computed shape may be expressions. */
  contents?: unknown[];
  graph: string;
  elements: number;
  bytes: number;
  offset: number;
  /** `limit` elements from `offset` on, flat and row-major. Each is written as a `Real`, and a complex number as `[real, imaginary]`. */
  values: unknown[];
  /** Of the whole tensor; null for strings. `min`, `max`, `mean` and `std` cover the finite elements, and are null if there are none. Complex numbers count by their magnitude. */
  statistics: TensorStatistics | null;
  /** Where the data lies, if not in the model. */
  externalFile?: string;
  /** Of a sparse tensor, which otherwise reads as the dense one that it stands for. */
  storedElements?: number;
}

export interface Page {
  total: number;
  offset: number;
  /** Null on the last page. */
  nextOffset: number | null;
}

/** One way in which two matched things differ. */
export interface Detail {
  /** Of a node: `attribute`, `input`, `output`, `type`, `weight` (it reads a changed one), `control-inputs`, `device`, `stream`, GE's `input-port` and `output-port`, or between a compiler's stages `op`. Of an input, output or weight: `type`, `values`, `position`, or `source` (an output now comes from elsewhere). Of a graph: `order`, which is `sorted` or `unsorted`. Of a function: `attribute`, for a default. Of the model or an opset: `version`, `format` or `signature`. */
  aspect: string;
  /** The name of the attribute or signature, or the slot of a node's input or output. */
  key: string | null;
  /** As the text view spells it; null on the side that lacks it. It may read the same as `new`, as when a name has passed to another value. */
  old: string | null;
  new: string | null;
}

export interface ChangesOmittedItem {
  kind: string;
  change: string;
  count: number;
}

export interface ChangesChangedItem {
  /** Null if the node has none. */
  name: string | null;
  /** Such as `main#12`, or `graph3#0` in a subgraph or function. It holds for one revision of the file. */
  nodeId: string;
  op: string;
  domain: string;
  graph: string;
  oldNodeId: string;
  details: Detail[];
}

export interface ChangesOthersItem {
  /** `model`, `opset`, `function`, `graph`, `input`, `weight` or `output`. */
  kind: string;
  change: "added" | "removed" | "changed";
  name: string;
  graph: string | null;
  details: Detail[];
}

export interface ChangesRenamedPortsItem {
  kind: string;
  old: string;
  new: string;
}

export interface ChangesRenamed {
  nodes: number;
  values: number;
  /** The renamed inputs and outputs of the main graph. */
  ports: ChangesRenamedPortsItem[];
}

/** The weights whose values were not compared. */
export interface ChangesUncompared {
  weights: number;
  bytes: number;
  /** What kept `weights` from reading them, if anything did. */
  problem: string | null;
}

/** What differs between two models. With `brief`, a pass's step and `pass/apply` have none of it. */
export interface Changes {
  different?: boolean;
  /** In a `brief` preview: the changes past the first 30 of their kind, which the lists leave out. */
  omitted?: ChangesOmittedItem[];
  /** In a `brief` preview: how many lines past the first 10,000 `text` leaves out. */
  omittedLines?: number;
  /** Nodes of the new model. Those of a subgraph are listed with its owner; those of a function that came or went are not. */
  added?: NodeName[];
  /** The same for the old model. */
  removed?: NodeName[];
  /** Nodes of the new model. */
  changed?: ChangesChangedItem[];
  /** Differences in anything but a node. */
  others?: ChangesOthersItem[];
  /** How many nodes have other output types only because something before them changed. They are in `text`, but not in `changed`. */
  retyped?: number;
  /** The fewest lines that must move to give the new order. */
  moved?: number;
  renamed?: ChangesRenamed;
  /** Whether the values of all matched tensors were compared. */
  weightsCompared?: boolean;
  /** The weights whose values were not compared. */
  uncompared?: ChangesUncompared;
  /** A unified diff of the text views, headed `--- old` and `+++ new`. It is empty if there is no difference. */
  text?: string;
}

export interface Diff {
  different: boolean;
  /** In a `brief` preview: the changes past the first 30 of their kind, which the lists leave out. */
  omitted?: ChangesOmittedItem[];
  /** In a `brief` preview: how many lines past the first 10,000 `text` leaves out. */
  omittedLines?: number;
  /** Nodes of the new model. Those of a subgraph are listed with its owner; those of a function that came or went are not. */
  added: NodeName[];
  /** The same for the old model. */
  removed: NodeName[];
  /** Nodes of the new model. */
  changed: ChangesChangedItem[];
  /** Differences in anything but a node. */
  others: ChangesOthersItem[];
  /** How many nodes have other output types only because something before them changed. They are in `text`, but not in `changed`. */
  retyped: number;
  /** The fewest lines that must move to give the new order. */
  moved: number;
  renamed: ChangesRenamed;
  /** Whether the values of all matched tensors were compared. */
  weightsCompared: boolean;
  /** The weights whose values were not compared. */
  uncompared: ChangesUncompared;
  /** A unified diff of the text views, headed `--- old` and `+++ new`. It is empty if there is no difference. */
  text: string;
}

export interface Dump {
  path: string;
  number: number;
  stage: string;
}

export interface HistoryStagesItem {
  path: string;
  number: number;
  stage: string;
  different?: boolean;
  /** In a `brief` preview: the changes past the first 30 of their kind, which the lists leave out. */
  omitted?: ChangesOmittedItem[];
  /** In a `brief` preview: how many lines past the first 10,000 `text` leaves out. */
  omittedLines?: number;
  /** Nodes of the new model. Those of a subgraph are listed with its owner; those of a function that came or went are not. */
  added?: NodeName[];
  /** The same for the old model. */
  removed?: NodeName[];
  /** Nodes of the new model. */
  changed?: ChangesChangedItem[];
  /** Differences in anything but a node. */
  others?: ChangesOthersItem[];
  /** How many nodes have other output types only because something before them changed. They are in `text`, but not in `changed`. */
  retyped?: number;
  /** The fewest lines that must move to give the new order. */
  moved?: number;
  renamed?: ChangesRenamed;
  /** Whether the values of all matched tensors were compared. */
  weightsCompared?: boolean;
  /** The weights whose values were not compared. */
  uncompared?: ChangesUncompared;
  /** A unified diff of the text views, headed `--- old` and `+++ new`. It is empty if there is no difference. */
  text?: string;
  /** The path of the dump that this one is compared with. */
  previous: string | null;
  /** Null if the dump is unreadable. */
  nodes: number | null;
  /** The errors and warnings that this stage brought in. */
  introduced: Diagnostic[];
  /** Those that it cured. */
  resolved: Diagnostic[];
}

export interface HistoryNodeEventsItem {
  path: string;
  number: number;
  stage: string;
  event: "present" | "added" | "removed" | "changed";
  op?: string;
  /** The node that a removed one was fused into. */
  into?: string | null;
  details?: Detail[];
}

/** What happened to the node that the parameter `node` names. */
export interface HistoryNode {
  name: string;
  events: HistoryNodeEventsItem[];
  removedBy: Dump | null;
}

/** What a folder of numbered dumps adds to a diff. */
export interface History {
  path?: string;
  /** Which dumps were read. */
  kind?: string;
  stages?: HistoryStagesItem[];
  /** What happened to the node that the parameter `node` names. */
  node?: HistoryNode;
}

export interface Origin {
  name: string | null;
  op: string;
  nodeId: string;
}

export interface ModelSize {
  nodes: number;
  weightBytes: number;
}

export interface PreviewStepsItem {
  different?: boolean;
  /** In a `brief` preview: the changes past the first 30 of their kind, which the lists leave out. */
  omitted?: ChangesOmittedItem[];
  /** In a `brief` preview: how many lines past the first 10,000 `text` leaves out. */
  omittedLines?: number;
  /** Nodes of the new model. Those of a subgraph are listed with its owner; those of a function that came or went are not. */
  added?: NodeName[];
  /** The same for the old model. */
  removed?: NodeName[];
  /** Nodes of the new model. */
  changed?: ChangesChangedItem[];
  /** Differences in anything but a node. */
  others?: ChangesOthersItem[];
  /** How many nodes have other output types only because something before them changed. They are in `text`, but not in `changed`. */
  retyped?: number;
  /** The fewest lines that must move to give the new order. */
  moved?: number;
  renamed?: ChangesRenamed;
  /** Whether the values of all matched tensors were compared. */
  weightsCompared?: boolean;
  /** The weights whose values were not compared. */
  uncompared?: ChangesUncompared;
  /** A unified diff of the text views, headed `--- old` and `+++ new`. It is empty if there is no difference. */
  text?: string;
  pass: string;
  places: number;
  lossy: boolean;
  /** How many nodes it leaves. */
  nodes: number;
}

export interface Skip {
  node: string | null;
  nodeId: string | null;
  op: string | null;
  pass: string;
  reason: string;
  refused: boolean;
}

export interface PreviewOriginsItem {
  name: string | null;
  op: string;
  nodeId: string;
  /** The nodes of the original that it stands for. */
  from: Origin[];
}

export interface Preview {
  different?: boolean;
  /** In a `brief` preview: the changes past the first 30 of their kind, which the lists leave out. */
  omitted?: ChangesOmittedItem[];
  /** In a `brief` preview: how many lines past the first 10,000 `text` leaves out. */
  omittedLines?: number;
  /** Nodes of the new model. Those of a subgraph are listed with its owner; those of a function that came or went are not. */
  added?: NodeName[];
  /** The same for the old model. */
  removed?: NodeName[];
  /** Nodes of the new model. */
  changed?: ChangesChangedItem[];
  /** Differences in anything but a node. */
  others?: ChangesOthersItem[];
  /** How many nodes have other output types only because something before them changed. They are in `text`, but not in `changed`. */
  retyped?: number;
  /** The fewest lines that must move to give the new order. */
  moved?: number;
  renamed?: ChangesRenamed;
  /** Whether the values of all matched tensors were compared. */
  weightsCompared?: boolean;
  /** The weights whose values were not compared. */
  uncompared?: ChangesUncompared;
  /** A unified diff of the text views, headed `--- old` and `+++ new`. It is empty if there is no difference. */
  text?: string;
  /** Whether the result has another format than the original. */
  converted: boolean;
  before: ModelSize;
  after: ModelSize;
  /** With `brief`: the waste that is left out of `resolved`, summed up. */
  resolvedWaste?: string;
  /** The result's errors that are not in `introduced`. */
  remainingErrors: Diagnostic[];
  /** Each run of a pass that changed something, with its own diff. */
  steps: PreviewStepsItem[];
  /** Near matches. Those that are `refused`, where the whole pass did not run, come first. */
  skipped: Skip[];
  /** The diagnostics that only the result has. A fault that moved or was renamed is not among them. */
  introduced: Diagnostic[];
  /** Those that only the original has. */
  resolved: Diagnostic[];
  /** How many errors the result has. */
  errors: number;
  /** The full lengths of `origins`, `skipped`, `introduced`, `resolved` and `remainingErrors`. */
  totals: Record<string, number>;
  /** Each new or fused node. */
  origins?: PreviewOriginsItem[];
}

export interface PassOptionsItem {
  name: string;
  type: "integer" | "flag" | "text" | "path";
  summary: string;
  default: string | null;
}

export interface Pass {
  /** The target whose converter it belongs to; null for a general pass. */
  converter: string | null;
  name: string;
  summary: string;
  formats: ("onnx" | "tensorflow" | "ge")[];
  lossy: boolean;
  steps: string[];
  options: PassOptionsItem[];
  /** Only with a `path`. Null where the pass cannot run, and `reason` then says why. */
  places?: number | null;
  reason?: string;
}

export interface RunInput {
  /** By its NumPy name; null if it is unknown. */
  dtype: string | null;
  shape: Shape;
  /** The whole type, if it is not a dense tensor: `sequence<float32[2]>`. */
  type?: string;
  /** Of a GE tensor. */
  layout?: string;
  name: string;
  /** The elements, flat and row-major, if there are at most 128 and they are known without reading weights. Those of a computed shape may be expressions. */
  contents?: unknown[];
  /** Whether it was fed, or how it was made up. */
  origin: string;
}

export interface RunOutput {
  /** By its NumPy name; null if it is unknown. */
  dtype: string | null;
  shape: Shape;
  /** The whole type, if it is not a dense tensor: `sequence<float32[2]>`. */
  type?: string;
  /** Of a GE tensor. */
  layout?: string;
  name: string;
  /** The elements, flat and row-major, if there are at most 128 and they are known without reading weights. Those of a computed shape may be expressions. */
  contents?: unknown[];
  min?: number | null;
  max?: number | null;
  mean?: number | null;
  nans?: number;
  infinities?: number;
  /** The first eight. */
  values?: (number | string)[];
}

export interface NotRun {
  graph: string;
  reason: string;
  model?: "old" | "new";
}

export interface Run {
  path: string;
  runtime: string;
  runs: number;
  inputs: RunInput[];
  /** Those of the first run, as the inputs are. */
  outputs: RunOutput[];
  diagnostics: Diagnostic[];
  /** The subgraphs that no run reached. */
  notRun: NotRun[];
}

/** An output, in the run in which it differs most. `maxError` and `cosine` are null for another shape or a NaN. */
export interface ComparedOutput {
  /** By its NumPy name; null if it is unknown. */
  dtype: string | null;
  shape: Shape;
  /** The whole type, if it is not a dense tensor: `sequence<float32[2]>`. */
  type?: string;
  /** Of a GE tensor. */
  layout?: string;
  name: string;
  /** The elements, flat and row-major, if there are at most 128 and they are known without reading weights. Those of a computed shape may be expressions. */
  contents?: unknown[];
  oldName: string;
  agree: boolean;
  /** False if it had no finite element in any run. */
  compared: boolean;
  error: number;
  /** The largest error among the tensors that it joins. */
  partError?: number;
  maxError: number | null;
  cosine: number | null;
  message?: string;
}

export interface Culprit {
  node: string | null;
  nodeId: string;
  op: string;
  graph: string;
  oldNode: string | null;
  /** What its own error alone does to the outputs. */
  error: number;
  /** Whether the error is a share of a group's. */
  estimated: boolean;
  /** The node's own error, when it reads the old model's values. */
  localError: number;
  /** The value at which that was measured. */
  value: string | null;
  /** Whether the node only reads that value. */
  reads: boolean;
  message: string;
  source?: Source;
}

export interface Tolerance {
  precision: string;
  error: number;
}

/** The old model's nodes to exclude from quantization, and the outputs' figures then. */
export interface LeaveInFloat {
  nodes: string[];
  error: number;
  cosine: number;
  quantized: number;
  stillQuantized: number;
}

export interface Comparison {
  oldPath: string;
  path: string;
  runtime: string;
  agree: boolean;
  /** The answer in words. */
  verdict: string;
  runs: number;
  tolerance: Tolerance | null;
  inputs: RunInput[];
  outputs: ComparedOutput[];
  culprits: Culprit[];
  /** The old model's nodes to exclude from quantization, and the outputs' figures then. */
  leaveInFloat?: LeaveInFloat;
  notRun: NotRun[];
  diagnostics: Diagnostic[];
  oldDiagnostics: Diagnostic[];
}

export interface WrittenFilesItem {
  path: string;
  bytes: number;
}

export interface Written {
  /** The path that was asked for. */
  output: string | null;
  /** What belonged to the replaced model alone, such as its `OUT.data` or `fingerprint.pb`. */
  removedFiles?: string[];
  notes?: string[];
  /** Why nothing was written, if `output` is null. */
  notWritten?: string;
  verification?: Comparison;
  /** Each file that was written, the model's first. */
  files: WrittenFilesItem[];
}

export interface Remaining {
  /** The path that was asked for. */
  output: string | null;
  /** What belonged to the replaced model alone, such as its `OUT.data` or `fingerprint.pb`. */
  removedFiles?: string[];
  notes?: string[];
  /** Why nothing was written, if `output` is null. */
  notWritten?: string;
  verification?: Comparison;
  /** Each file that was written, the model's first. */
  files: WrittenFilesItem[];
  /** The diagnostics of the written model. */
  remaining: Diagnostic[];
  /** How many of those are errors. */
  errors: number;
}

export interface Vertex {
  id: string;
  title: string;
  name?: string;
}

export type Mark = "added" | "removed" | "changed" | "renamed";

export interface Label {
  kind: string;
  key: string;
  text?: string;
  source?: string;
}

/** A node's id is its `nodeId` in the file at `path`, after `added:` or `removed:` if only the other model has it. A removed input or output has `removed:` too. */
export interface Box {
  id: string;
  title: string;
  name?: string;
  kind: "node" | "input" | "output" | "missing" | "scope" | "run" | "graph";
  parent?: string;
  subtitle?: string;
  category?: string;
  open?: boolean;
  mark?: Mark;
  hiddenReaders?: number;
  nodes?: number;
  errors?: number;
  warnings?: number;
  added?: number;
  removed?: number;
  changed?: number;
  /** Calls of functions that have errors. */
  failingCalls?: number;
  /** Calls of functions that have only warnings. */
  doubtfulCalls?: number;
  /** Its share of a heat map's whole. */
  heat?: number;
  heatText?: string;
  labels?: Label[];
}

export interface Fault {
  code: string;
  severity: Severity;
  message: string;
  id?: string;
}

/** A diagnostic with the ids of its box and, note by note, of its notes' boxes. */
export interface PlacedDiagnostic {
  message: string;
  graph: string | null;
  node: string | null;
  /** Unique even for an unnamed node. */
  nodeId: string | null;
  value: string | null;
  /** The node's op, if a node is at fault. */
  op?: string;
  source?: Source;
  /** Only in a text model. Lines and columns count from 1. */
  line?: number;
  /** Columns count bytes. */
  column?: number;
  endLine?: number;
  /** The end is exclusive. */
  endColumn?: number;
  /** The line to show, split around the fault. Only the first `excerpts` diagnostics of each code and severity have it. */
  excerpt?: NoteExcerpt;
  code: string;
  /** The stable name of the target's rule that gave it. */
  rule?: string;
  severity: Severity;
  related: Note[];
  fixes: Fix[];
  /** What to do about it, if there is advice. */
  help?: string;
  id?: string;
  relatedIds: (string | null)[];
}

export interface HotNode {
  id: string;
  title: string;
  name?: string;
  module?: string;
  heat: number;
  heatText: string;
}

export interface Heat {
  measure: "weightBytes" | "multiplyAdds" | "error";
  /** The total, or the largest error, as text. */
  whole: string;
  hottest: HotNode[];
  notes?: string[];
  run?: Comparison;
}

export interface Edge {
  from: string;
  to: string;
  /** A control edge has none. */
  value?: string;
  label?: string;
  mark?: Mark;
  control?: boolean;
}

export interface OtherChange {
  kind: string;
  change: Mark;
  name: string;
  id?: string;
  details: Detail[];
}

export interface PictureComparisonChangesItem {
  id: string;
  title: string;
  name?: string;
  mark: Mark;
  removedInside?: number;
}

export interface PictureComparison {
  retyped: number;
  moved: number;
  renamedNodes: number;
  renamedValues: number;
  uncomparedWeights: number;
  /** As many as a diff has others. */
  otherCount: number;
  others: OtherChange[];
  skipped: Skip[];
  added: number;
  removed: number;
  changed: number;
  different: boolean;
  changes: PictureComparisonChangesItem[];
}

export interface Picture {
  graph: string;
  nodes: number;
  revision: number;
  cutShort: boolean;
  /** Parents come first. */
  boxes: Box[];
  edges: Edge[];
  counts: Counts;
  faults: Fault[];
  focus?: string;
  /** For a later request's since. */
  save: string;
  /** After a save, the new id of each box that was shown and is still there. */
  followed?: Record<string, string>;
  heat?: Heat;
  comparison?: PictureComparison;
}

export interface TargetRule {
  name: string;
  code: string;
  explanation: string;
  cure: string;
  /** Absent if every target has the rule. */
  target?: string;
  versions?: string[];
  /** This and the next two are absent unless a target's file states the rule. */
  ops?: string[];
  effect?: "refuses" | "changes" | "accepts" | "falls-back";
  when?: string;
}

export interface TargetVersion {
  version: string;
  /** Where its facts come from. */
  source: string | null;
  /** Null if the real tool was never run. */
  tested: string | null;
}

export interface Target {
  name: string;
  description: string;
  /** Of the models that it describes. */
  format: string;
  /** The oldest first. */
  versions: TargetVersion[];
  rules?: TargetRule[];
}

export interface ManualPage {
  code: string;
  summary: string;
  meaning: string;
  example: string;
  mended: string;
  /** Only on a rule's page, whose `code` is that of its diagnostics. */
  rule?: string;
  /** The rule in each target that has it. */
  forms?: TargetRule[];
  flags: string;
  cure: string;
}

export interface Error {
  code: number;
  message: string;
  data?: unknown;
}

export interface ModelUnsubscribeResult {
  wasSubscribed: boolean;
}

/** If nothing matched: a better `op` or `name`, where there is one. */
export interface FoundSuggestions {
  op?: string;
  name?: string;
}

export interface Found {
  total: number;
  offset: number;
  /** Null on the last page. */
  nextOffset: number | null;
  nodes: ListedNode[];
  /** If nothing matched: a better `op` or `name`, where there is one. */
  suggestions?: FoundSuggestions;
}

export interface NodesNodesItem {
  /** Null if the node has none. */
  name: string | null;
  /** Such as `main#12`, or `graph3#0` in a subgraph or function. It holds for one revision of the file. */
  nodeId: string;
  op: string;
  domain: string;
  graph: string;
  /** The node's line of the text view. */
  text: string;
  /** How many edges away the node is; negative if it comes before `name`. */
  distance: number;
}

export interface Nodes {
  total: number;
  /** In the order in which data flows. */
  nodes: NodesNodesItem[];
}

export interface ModelTextResult {
  total: number;
  offset: number;
  /** Null on the last page. */
  nextOffset: number | null;
  /** Pages belong together only if this is the same. */
  revision: number;
  text: string;
}

export interface ModelDiffResult {
  different: boolean;
  /** In a `brief` preview: the changes past the first 30 of their kind, which the lists leave out. */
  omitted?: ChangesOmittedItem[];
  /** In a `brief` preview: how many lines past the first 10,000 `text` leaves out. */
  omittedLines?: number;
  /** Nodes of the new model. Those of a subgraph are listed with its owner; those of a function that came or went are not. */
  added: NodeName[];
  /** The same for the old model. */
  removed: NodeName[];
  /** Nodes of the new model. */
  changed: ChangesChangedItem[];
  /** Differences in anything but a node. */
  others: ChangesOthersItem[];
  /** How many nodes have other output types only because something before them changed. They are in `text`, but not in `changed`. */
  retyped: number;
  /** The fewest lines that must move to give the new order. */
  moved: number;
  renamed: ChangesRenamed;
  /** Whether the values of all matched tensors were compared. */
  weightsCompared: boolean;
  /** The weights whose values were not compared. */
  uncompared: ChangesUncompared;
  /** A unified diff of the text views, headed `--- old` and `+++ new`. It is empty if there is no difference. */
  text: string;
  path?: string;
  /** Which dumps were read. */
  kind?: string;
  stages?: HistoryStagesItem[];
  /** What happened to the node that the parameter `node` names. */
  node?: HistoryNode;
}

export interface PassListResult {
  passes: Pass[];
}

export interface Applied {
  different?: boolean;
  /** In a `brief` preview: the changes past the first 30 of their kind, which the lists leave out. */
  omitted?: ChangesOmittedItem[];
  /** In a `brief` preview: how many lines past the first 10,000 `text` leaves out. */
  omittedLines?: number;
  /** Nodes of the new model. Those of a subgraph are listed with its owner; those of a function that came or went are not. */
  added?: NodeName[];
  /** The same for the old model. */
  removed?: NodeName[];
  /** Nodes of the new model. */
  changed?: ChangesChangedItem[];
  /** Differences in anything but a node. */
  others?: ChangesOthersItem[];
  /** How many nodes have other output types only because something before them changed. They are in `text`, but not in `changed`. */
  retyped?: number;
  /** The fewest lines that must move to give the new order. */
  moved?: number;
  renamed?: ChangesRenamed;
  /** Whether the values of all matched tensors were compared. */
  weightsCompared?: boolean;
  /** The weights whose values were not compared. */
  uncompared?: ChangesUncompared;
  /** A unified diff of the text views, headed `--- old` and `+++ new`. It is empty if there is no difference. */
  text?: string;
  /** Whether the result has another format than the original. */
  converted: boolean;
  before: ModelSize;
  after: ModelSize;
  /** With `brief`: the waste that is left out of `resolved`, summed up. */
  resolvedWaste?: string;
  /** The result's errors that are not in `introduced`. */
  remainingErrors: Diagnostic[];
  /** Each run of a pass that changed something, with its own diff. */
  steps: PreviewStepsItem[];
  /** Near matches. Those that are `refused`, where the whole pass did not run, come first. */
  skipped: Skip[];
  /** The diagnostics that only the result has. A fault that moved or was renamed is not among them. */
  introduced: Diagnostic[];
  /** Those that only the original has. */
  resolved: Diagnostic[];
  /** How many errors the result has. */
  errors: number;
  /** The full lengths of `origins`, `skipped`, `introduced`, `resolved` and `remainingErrors`. */
  totals: Record<string, number>;
  /** Each new or fused node. */
  origins?: PreviewOriginsItem[];
  /** The path that was asked for. */
  output: string | null;
  /** What belonged to the replaced model alone, such as its `OUT.data` or `fingerprint.pb`. */
  removedFiles?: string[];
  notes?: string[];
  /** Why nothing was written, if `output` is null. */
  notWritten?: string;
  verification?: Comparison;
  /** Each file that was written, the model's first. */
  files: WrittenFilesItem[];
}

export interface FixedAppliedItem {
  code: string;
  message: string;
  node: string | null;
  title: string;
  safe: boolean;
  /** The target's rule that a rewrite answers. */
  rule?: string;
  /** Null for a rewrite of the whole model. */
  op?: string | null;
  /** How many nodes were so rewritten; `node` is the first. */
  count?: number;
}

export interface FixedUncuredItem {
  code: string;
  rule: string;
  message: string;
  node: string | null;
  op: string | null;
  count: number;
  /** Why the rewrites that might have helped the first node were not made. */
  reasons: string[];
}

export interface Fixed {
  /** The path that was asked for. */
  output: string | null;
  /** What belonged to the replaced model alone, such as its `OUT.data` or `fingerprint.pb`. */
  removedFiles?: string[];
  notes?: string[];
  /** Why nothing was written, if `output` is null. */
  notWritten?: string;
  verification?: Comparison;
  /** Each file that was written, the model's first. */
  files: WrittenFilesItem[];
  /** The diagnostics of the written model. */
  remaining: Diagnostic[];
  /** How many of those are errors. */
  errors: number;
  /** Each fix, with the code, message and node of its fault. */
  applied: FixedAppliedItem[];
  /** What the targets still refuse or get wrong. */
  uncured: FixedUncuredItem[];
}

export interface Extracted {
  /** The path that was asked for. */
  output: string | null;
  /** What belonged to the replaced model alone, such as its `OUT.data` or `fingerprint.pb`. */
  removedFiles?: string[];
  notes?: string[];
  /** Why nothing was written, if `output` is null. */
  notWritten?: string;
  verification?: Comparison;
  /** Each file that was written, the model's first. */
  files: WrittenFilesItem[];
  /** The diagnostics of the written model. */
  remaining: Diagnostic[];
  /** How many of those are errors. */
  errors: number;
  nodes: number;
  inputs: Value[];
  outputs: Value[];
  /** The model's inputs that the part needs besides those that were named. */
  addedInputs: string[];
}

export interface DetailsInputsItem {
  /** By its NumPy name; null if it is unknown. */
  dtype: string | null;
  shape: Shape;
  /** The whole type, if it is not a dense tensor: `sequence<float32[2]>`. */
  type?: string;
  /** Of a GE tensor. */
  layout?: string;
  name: string;
  /** The elements, flat and row-major, if there are at most 128 and they are known without reading weights. Those of a computed shape may be expressions. */
  contents?: unknown[];
  /** The port's name, from the file or else from the op's schema. */
  port?: string | null;
  portKind?: "required" | "optional" | "dynamic";
  /** The dynamic port that this is an instance of. */
  portGroup?: string;
  /** This and the next two describe the tensor as the framework had it. They are null if not stated. */
  originDtype?: string | null;
  originShape?: Shape;
  originLayout?: string | null;
  /** `[low, high]` for each axis. A `high` of -1 means no bound. */
  shapeRange?: number[][];
  originShapeRange?: number[][];
  /** The tensor's place in device memory. */
  offset?: number | null;
  /** The descriptor's other attributes. */
  attributes?: Attributes;
  /** Its name, or its id if the name is missing or would lead to another node. */
  producer?: string | null;
  origin?: "node" | "input" | "weight" | "absent" | "unresolved";
  /** The producer's type, where it is not the one that this port states. */
  produced?: Type;
  source?: Vertex;
}

export interface DetailsOutputsItem {
  /** By its NumPy name; null if it is unknown. */
  dtype: string | null;
  shape: Shape;
  /** The whole type, if it is not a dense tensor: `sequence<float32[2]>`. */
  type?: string;
  /** Of a GE tensor. */
  layout?: string;
  name: string;
  /** The elements, flat and row-major, if there are at most 128 and they are known without reading weights. Those of a computed shape may be expressions. */
  contents?: unknown[];
  /** The port's name, from the file or else from the op's schema. */
  port?: string | null;
  portKind?: "required" | "optional" | "dynamic";
  /** The dynamic port that this is an instance of. */
  portGroup?: string;
  /** This and the next two describe the tensor as the framework had it. They are null if not stated. */
  originDtype?: string | null;
  originShape?: Shape;
  originLayout?: string | null;
  /** `[low, high]` for each axis. A `high` of -1 means no bound. */
  shapeRange?: number[][];
  originShapeRange?: number[][];
  /** The tensor's place in device memory. */
  offset?: number | null;
  /** The descriptor's other attributes. */
  attributes?: Attributes;
  /** The first 1,000, each by its name or id as a producer is. */
  consumers?: string[];
  consumerCount?: number;
  isGraphOutput?: boolean;
  readers: Vertex[];
}

export interface Details {
  /** `node`, `input` or `weight`. Only the last two have a `dtype` and a `shape`. */
  kind: string;
  name: string | null;
  graph: string;
  attributes: Attributes;
  nodeId?: string | null;
  op?: string | null;
  domain?: string;
  /** The names of the nodes that must run first. */
  controlInputs?: string[];
  /** The first 1,000 nodes that wait for it. */
  controlOutputs?: string[];
  device?: string;
  /** Of a GE op, as the file lists them. */
  subgraphNames?: string[];
  /** A GE op's number. */
  opId?: number;
  /** The stream that a GE op runs on. */
  stream?: number;
  /** The further streams that it uses. */
  attachedStreams?: number[];
  /** A GE op's scratch memory. */
  workspaces?: NodeFactsWorkspacesItem[];
  subgraphs?: NodeFactsSubgraphsItem[];
  /** The outer values that its subgraphs read. */
  captures?: string[];
  /** Of a call: the path of the function's body. */
  function?: string;
  source?: Source;
  dtype?: string | null;
  shape?: Shape;
  type?: string;
  layout?: string;
  id: string;
  inputs: DetailsInputsItem[];
  outputs: DetailsOutputsItem[];
  diagnostics: PlacedDiagnostic[];
  calleeDiagnostics?: PlacedDiagnostic[];
  mark?: Mark;
  doc?: string;
  details?: Detail[];
}

export interface MatchesMatchesItem {
  id: string;
  title: string;
  name?: string;
  value?: string;
}

export interface Matches {
  total: number;
  matches: MatchesMatchesItem[];
}

export interface ShownTarget {
  name: string;
  version: string;
  verdict: "takes" | "changes" | "refuses" | "unchecked";
  /** Rules, and codes of the model's own errors. */
  reasons: string[];
  /** Whether this version was held to the real tool. */
  tested: boolean;
  /** Of a target with several versions: the oldest that takes the model, if any does. */
  oldest?: string | null;
  /** As the request named it. */
  given: string;
  faults: Fault[];
  faultCount: number;
}

export interface ShownTargets {
  available: string[];
  targets: ShownTarget[];
}

export interface ModelViewPageResult {
  html: string;
  revision: number;
}

export interface ModelDrawResult {
  output: string;
  bytes: number;
  /** How many nodes were drawn. */
  drawn: number;
  /** How many groups were left folded. */
  folded: number;
}

export interface FolderModelsResult {
  /** The models that `check` would find there, sorted. */
  paths: string[];
}

export interface TargetListResult {
  targets: Target[];
}

export interface CodeListResult {
  codes: ManualPage[];
}

/** All but `evictions` are in bytes. */
export interface DaemonStatusResultMemory {
  resident: number;
  peak: number;
  models: number;
  budget: number;
  evictions: number;
}

export interface DaemonStatusResultModelsItem {
  path: string;
  revision: number;
  bytes: number;
  subscribed: boolean;
}

export interface DaemonStatusResult {
  pid: number;
  version: string;
  build: string;
  socket: string;
  log: string;
  /** All but `evictions` are in bytes. */
  memory: DaemonStatusResultMemory;
  /** The most recently used comes first. */
  models: DaemonStatusResultModelsItem[];
}

export interface DaemonExpectResult {
  matches: boolean;
}

export interface DaemonStopResult {
  stopped: boolean;
}

export interface ModelCheckParams {
  path: string;
  weights?: boolean;
  limit?: number;
  excerpts?: number;
  inputShapes?: InputShapes;
  dims?: unknown;
  defaultInputShapes?: InputShapes;
  target?: unknown;
  workDoneToken?: string | number;
}

export interface ModelSubscribeParams {
  path: string;
  weights?: boolean;
  limit?: number;
  excerpts?: number;
  inputShapes?: InputShapes;
  dims?: unknown;
  defaultInputShapes?: InputShapes;
  target?: unknown;
  workDoneToken?: string | number;
}

export interface ModelUnsubscribeParams {
  path: string;
}

export interface ModelSizesParams {
  path: string;
  inputShapes?: InputShapes;
  dims?: unknown;
  defaultInputShapes?: InputShapes;
  workDoneToken?: string | number;
}

export interface ModelInfoParams {
  path: string;
  inputShapes?: InputShapes;
  dims?: unknown;
  defaultInputShapes?: InputShapes;
  target?: unknown;
  workDoneToken?: string | number;
}

export interface ModelCostParams {
  path: string;
  by?: "module" | "op" | "node";
  depth?: number;
  inputShapes?: InputShapes;
  dims?: unknown;
  defaultInputShapes?: InputShapes;
  target?: unknown;
  workDoneToken?: string | number;
}

export interface ModelNodeParams {
  path: string;
  name: string;
  inputShapes?: InputShapes;
  dims?: unknown;
  defaultInputShapes?: InputShapes;
  target?: unknown;
  workDoneToken?: string | number;
}

export interface ModelFindParams {
  path: string;
  op?: string | string[];
  name?: string;
  dtype?: string;
  attr?: string[];
  limit?: number;
  offset?: number;
  inputShapes?: InputShapes;
  dims?: unknown;
  defaultInputShapes?: InputShapes;
  target?: unknown;
  workDoneToken?: string | number;
}

export interface ModelTraceParams {
  path: string;
  name: string;
  up?: number;
  down?: number;
  to?: string;
  limit?: number;
  inputShapes?: InputShapes;
  dims?: unknown;
  defaultInputShapes?: InputShapes;
  target?: unknown;
  workDoneToken?: string | number;
}

export interface ModelTensorParams {
  path: string;
  name: string;
  limit?: number;
  offset?: number;
  inputShapes?: InputShapes;
  dims?: unknown;
  defaultInputShapes?: InputShapes;
  target?: unknown;
  workDoneToken?: string | number;
}

export interface ModelTextParams {
  path: string;
  limit?: number;
  offset?: number;
  inputShapes?: InputShapes;
  dims?: unknown;
  defaultInputShapes?: InputShapes;
  target?: unknown;
  workDoneToken?: string | number;
}

export interface ModelDiffParams {
  path: string;
  newPath?: string;
  weights?: boolean;
  node?: string;
  kind?: string;
  brief?: boolean;
  inputShapes?: InputShapes;
  dims?: unknown;
  defaultInputShapes?: InputShapes;
  target?: unknown;
  workDoneToken?: string | number;
}

export interface PassListParams {
  path?: string;
  inputShapes?: InputShapes;
  dims?: unknown;
  defaultInputShapes?: InputShapes;
  target?: unknown;
  workDoneToken?: string | number;
}

export interface PassPreviewParams {
  path: string;
  passes: string[];
  folder?: string;
  brief?: boolean;
  inputShapes?: InputShapes;
  dims?: unknown;
  defaultInputShapes?: InputShapes;
  target?: unknown;
  feed?: string[];
  seed?: number;
  timeout?: number;
  runtime?: string;
  provider?: string;
  workDoneToken?: string | number;
}

export interface PassApplyParams {
  path: string;
  passes: string[];
  output: string;
  force?: boolean;
  externalData?: "always" | "never";
  folder?: string;
  brief?: boolean;
  inputShapes?: InputShapes;
  dims?: unknown;
  defaultInputShapes?: InputShapes;
  target?: unknown;
  verify?: boolean;
  feed?: string[];
  seed?: number;
  timeout?: number;
  runtime?: string;
  provider?: string;
  rtol?: number | string;
  atol?: number | string;
  workDoneToken?: string | number;
}

export interface ModelFixParams {
  path: string;
  output?: string;
  dryRun?: boolean;
  force?: boolean;
  externalData?: "always" | "never";
  unsafe?: boolean;
  inputShapes?: InputShapes;
  dims?: unknown;
  defaultInputShapes?: InputShapes;
  target?: unknown;
  verify?: boolean;
  feed?: string[];
  seed?: number;
  timeout?: number;
  runtime?: string;
  provider?: string;
  rtol?: number | string;
  atol?: number | string;
  workDoneToken?: string | number;
}

export interface ModelExtractParams {
  path: string;
  output: string;
  force?: boolean;
  externalData?: "always" | "never";
  inputs?: string[];
  outputs?: string[];
  inputShapes?: InputShapes;
  dims?: unknown;
  defaultInputShapes?: InputShapes;
  target?: unknown;
  workDoneToken?: string | number;
}

export interface ModelRunParams {
  path: string;
  feed?: string[];
  seed?: number;
  timeout?: number;
  runtime?: string;
  provider?: string;
  inputShapes?: InputShapes;
  dims?: unknown;
  defaultInputShapes?: InputShapes;
  workDoneToken?: string | number;
}

export interface ModelCompareParams {
  oldPath: string;
  path: string;
  feed?: string[];
  seed?: number;
  timeout?: number;
  runtime?: string;
  provider?: string;
  rtol?: number | string;
  atol?: number | string;
  inputShapes?: InputShapes;
  dims?: unknown;
  defaultInputShapes?: InputShapes;
  workDoneToken?: string | number;
}

export interface ModelViewParams {
  path: string;
  passes?: string[];
  oldPath?: string;
  previous?: boolean;
  around?: string;
  radius?: number;
  graph?: string;
  limit?: number;
  open?: string[];
  openDeeply?: string;
  reveal?: string;
  since?: string;
  cost?: "bytes" | "multiply-adds";
  referencePath?: string;
  feed?: string[];
  seed?: number;
  timeout?: number;
  runtime?: string;
  provider?: string;
  rtol?: number | string;
  atol?: number | string;
  inputShapes?: InputShapes;
  dims?: unknown;
  defaultInputShapes?: InputShapes;
  target?: unknown;
  workDoneToken?: string | number;
}

export interface ModelViewNodeParams {
  path: string;
  name: string;
  passes?: string[];
  oldPath?: string;
  previous?: boolean;
  inputShapes?: InputShapes;
  dims?: unknown;
  defaultInputShapes?: InputShapes;
  target?: unknown;
  workDoneToken?: string | number;
}

export interface ModelViewTensorParams {
  path: string;
  name: string;
  value: string;
  limit?: number;
  passes?: string[];
  oldPath?: string;
  previous?: boolean;
  inputShapes?: InputShapes;
  dims?: unknown;
  defaultInputShapes?: InputShapes;
  target?: unknown;
  workDoneToken?: string | number;
}

export interface ModelViewSearchParams {
  path: string;
  text: string;
  limit?: number;
  passes?: string[];
  oldPath?: string;
  previous?: boolean;
  inputShapes?: InputShapes;
  dims?: unknown;
  defaultInputShapes?: InputShapes;
  target?: unknown;
  workDoneToken?: string | number;
}

export interface ModelViewTargetsParams {
  path: string;
  passes?: string[];
  oldPath?: string;
  previous?: boolean;
  inputShapes?: InputShapes;
  dims?: unknown;
  defaultInputShapes?: InputShapes;
  target?: unknown;
  workDoneToken?: string | number;
}

export interface ModelViewPageParams {
  path: string;
  passes?: string[];
  oldPath?: string;
  previous?: boolean;
  around?: string;
  radius?: number;
  graph?: string;
  sizes?: boolean;
  cost?: "bytes" | "multiply-adds";
  referencePath?: string;
  feed?: string[];
  seed?: number;
  timeout?: number;
  runtime?: string;
  provider?: string;
  rtol?: number | string;
  atol?: number | string;
  inputShapes?: InputShapes;
  dims?: unknown;
  defaultInputShapes?: InputShapes;
  target?: unknown;
  workDoneToken?: string | number;
}

export interface ModelDrawParams {
  path: string;
  output: string;
  force?: boolean;
  passes?: string[];
  oldPath?: string;
  previous?: boolean;
  around?: string;
  radius?: number;
  graph?: string;
  limit?: number;
  open?: string[];
  openDeeply?: string;
  reveal?: string;
  cost?: "bytes" | "multiply-adds";
  referencePath?: string;
  feed?: string[];
  seed?: number;
  timeout?: number;
  runtime?: string;
  provider?: string;
  rtol?: number | string;
  atol?: number | string;
  inputShapes?: InputShapes;
  dims?: unknown;
  defaultInputShapes?: InputShapes;
  target?: unknown;
  workDoneToken?: string | number;
}

export interface FolderModelsParams {
  path: string;
}

export interface CodeExplainParams {
  code: string;
  target?: unknown;
  folder?: string;
}

export interface TargetListParams {
  target?: unknown;
  folder?: string;
}

export interface DaemonExpectParams {
  build?: string;
}

export interface Methods {
  "model/check": { params: ModelCheckParams; result: Check };
  "model/subscribe": { params: ModelSubscribeParams; result: Check };
  "model/unsubscribe": { params: ModelUnsubscribeParams; result: ModelUnsubscribeResult };
  "model/sizes": { params: ModelSizesParams; result: Sizes };
  "model/info": { params: ModelInfoParams; result: Info };
  "model/cost": { params: ModelCostParams; result: Cost };
  "model/node": { params: ModelNodeParams; result: Node };
  "model/find": { params: ModelFindParams; result: Found };
  "model/trace": { params: ModelTraceParams; result: Nodes };
  "model/tensor": { params: ModelTensorParams; result: Tensor };
  "model/text": { params: ModelTextParams; result: ModelTextResult };
  "model/diff": { params: ModelDiffParams; result: ModelDiffResult };
  "pass/list": { params: PassListParams; result: PassListResult };
  "pass/preview": { params: PassPreviewParams; result: Preview };
  "pass/apply": { params: PassApplyParams; result: Applied };
  "model/fix": { params: ModelFixParams; result: Fixed };
  "model/extract": { params: ModelExtractParams; result: Extracted };
  "model/run": { params: ModelRunParams; result: Run };
  "model/compare": { params: ModelCompareParams; result: Comparison };
  "model/view": { params: ModelViewParams; result: Picture };
  "model/viewNode": { params: ModelViewNodeParams; result: Details };
  "model/viewTensor": { params: ModelViewTensorParams; result: Tensor };
  "model/viewSearch": { params: ModelViewSearchParams; result: Matches };
  "model/viewTargets": { params: ModelViewTargetsParams; result: ShownTargets };
  "model/viewPage": { params: ModelViewPageParams; result: ModelViewPageResult };
  "model/draw": { params: ModelDrawParams; result: ModelDrawResult };
  "folder/models": { params: FolderModelsParams; result: FolderModelsResult };
  "code/explain": { params: CodeExplainParams; result: ManualPage };
  "target/list": { params: TargetListParams; result: TargetListResult };
  "code/list": { params: object; result: CodeListResult };
  "daemon/status": { params: object; result: DaemonStatusResult };
  "daemon/expect": { params: DaemonExpectParams; result: DaemonExpectResult };
  "daemon/ping": { params: object; result: null };
  "daemon/stop": { params: object; result: DaemonStopResult };
}
