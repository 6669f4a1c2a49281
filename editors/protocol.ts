// Generated from protocol/openrpc.json by tools/generate_client_types.py. Do not edit.

/** A number, an expression in the inputs' symbols, or null if it is unknown. */
export type Dimension = number | string | null;

export type InputShapes = Record<string, Dimension[]> | string[];

/** Null if the rank is unknown. */
export type Shape = Dimension[] | null;

export interface Type {
  dtype: string | null;
  shape: Shape;
  /** The whole type, if it is not a tensor. */
  type?: string;
  layout?: string;
}

export interface Value {
  dtype: string | null;
  shape: Shape;
  /** The whole type, if it is not a tensor. */
  type?: string;
  layout?: string;
  name: string;
  /** The elements, if they are few and known. */
  contents?: unknown[];
}

/** What the exporter recorded of a node's origin. */
export interface Source {
  file?: string;
  line?: number;
  code?: string;
  module?: string;
}

export interface NoteExcerpt {
  before: string;
  marked: string;
  after: string;
}

export interface Note {
  message: string;
  graph: string | null;
  node: string | null;
  nodeId: string | null;
  value: string | null;
  op?: string;
  source?: Source;
  line?: number;
  column?: number;
  endLine?: number;
  endColumn?: number;
  excerpt?: NoteExcerpt;
}

export type Severity = "error" | "warning" | "info";

export interface Fix {
  title: string;
  safe: boolean;
  /** If the fix is to run passes: those, as `pass/apply` takes them. */
  passes?: string;
}

export interface Diagnostic {
  message: string;
  graph: string | null;
  node: string | null;
  nodeId: string | null;
  value: string | null;
  op?: string;
  source?: Source;
  line?: number;
  column?: number;
  endLine?: number;
  endColumn?: number;
  excerpt?: NoteExcerpt;
  code: string;
  /** The stable name of the target's rule that gave it. */
  rule?: string;
  severity: Severity;
  related: Note[];
  fixes: Fix[];
  help?: string;
}

export interface Counts {
  error: number;
  warning: number;
  info: number;
}

export interface SizeCondition {
  /** Reads as Python, over the symbols. */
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
  /** For each open size, the [input, axis] places that have it. */
  symbols: Record<string, ((string | number)[])[]>;
  /** A size that runs meets each. */
  conditions: SizeCondition[];
  /** Each must hold if data makes its graph run. */
  branchConditions: SizeCondition[];
  /** Where one fails, the model runs but mixes rows. */
  warnings: SizeCondition[];
  /** The first 100. */
  undecided: UndecidedSize[];
  undecidedTotal: number;
  /** What was read into the sizes' names. */
  assumptions: string[];
  runsAtNoSize: boolean;
  /** The smallest sizes that meet the conditions; null if none were found. */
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

export interface CheckReparse {
  nodes: number;
  parsed: number;
  checked: number;
}

export interface Check {
  path: string;
  format: "onnx" | "tensorflow" | "ge" | null;
  revision: number;
  diagnostics: Diagnostic[];
  counts: Counts;
  codes: Record<string, number>;
  /** The diagnostics of these codes, summed up, and the passes that remove what they name. */
  waste?: Waste;
  /** The symbols that the request asked sizes of. */
  dims?: string[];
  targets?: TargetVerdict[];
  /** Those of them that the model lacks. */
  unusedDims?: string[];
  reparse: CheckReparse;
}

/** By name. A value is a number, a string, a list, or an object for a tensor, a graph or a type. */
export type Attributes = Record<string, unknown>;

export interface Port {
  dtype: string | null;
  shape: Shape;
  /** The whole type, if it is not a tensor. */
  type?: string;
  layout?: string;
  name: string;
  /** The elements, if they are few and known. */
  contents?: unknown[];
  port?: string | null;
  portKind?: "required" | "optional" | "dynamic";
  portGroup?: string;
  originDtype?: string | null;
  originShape?: Shape;
  originLayout?: string | null;
  shapeRange?: number[][];
  originShapeRange?: number[][];
  offset?: number | null;
  attributes?: Attributes;
}

export interface Input {
  dtype: string | null;
  shape: Shape;
  /** The whole type, if it is not a tensor. */
  type?: string;
  layout?: string;
  name: string;
  /** The elements, if they are few and known. */
  contents?: unknown[];
  port?: string | null;
  portKind?: "required" | "optional" | "dynamic";
  portGroup?: string;
  originDtype?: string | null;
  originShape?: Shape;
  originLayout?: string | null;
  shapeRange?: number[][];
  originShapeRange?: number[][];
  offset?: number | null;
  attributes?: Attributes;
  producer?: string | null;
  origin?: "node" | "input" | "weight" | "absent" | "unresolved";
  /** The producer's type, where it is not the one that this port states. */
  produced?: Type;
}

export interface Output {
  dtype: string | null;
  shape: Shape;
  /** The whole type, if it is not a tensor. */
  type?: string;
  layout?: string;
  name: string;
  /** The elements, if they are few and known. */
  contents?: unknown[];
  port?: string | null;
  portKind?: "required" | "optional" | "dynamic";
  portGroup?: string;
  originDtype?: string | null;
  originShape?: Shape;
  originLayout?: string | null;
  shapeRange?: number[][];
  originShapeRange?: number[][];
  offset?: number | null;
  attributes?: Attributes;
  consumers?: string[];
  consumerCount?: number;
  isGraphOutput?: boolean;
}

export interface NodeName {
  name: string | null;
  nodeId: string;
  op: string;
  domain: string;
  graph: string;
}

export interface ListedNode {
  name: string | null;
  nodeId: string;
  op: string;
  domain: string;
  graph: string;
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

/** A graph input or a weight reads as a node with no op and one output. */
export interface NodeFacts {
  kind: string;
  name: string | null;
  graph: string;
  attributes: Attributes;
  nodeId?: string | null;
  op?: string | null;
  domain?: string;
  controlInputs?: string[];
  controlOutputs?: string[];
  device?: string;
  subgraphNames?: string[];
  opId?: number;
  stream?: number;
  attachedStreams?: number[];
  workspaces?: NodeFactsWorkspacesItem[];
  subgraphs?: NodeFactsSubgraphsItem[];
  captures?: string[];
  function?: string;
  source?: Source;
  dtype?: string | null;
  shape?: Shape;
  type?: string;
  layout?: string;
}

export interface Node {
  kind: string;
  name: string | null;
  graph: string;
  attributes: Attributes;
  nodeId?: string | null;
  op?: string | null;
  domain?: string;
  controlInputs?: string[];
  controlOutputs?: string[];
  device?: string;
  subgraphNames?: string[];
  opId?: number;
  stream?: number;
  attachedStreams?: number[];
  workspaces?: NodeFactsWorkspacesItem[];
  subgraphs?: NodeFactsSubgraphsItem[];
  captures?: string[];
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
  dtype: string | null;
  shape: Shape;
  /** The whole type, if it is not a tensor. */
  type?: string;
  layout?: string;
  name: string;
  /** The elements, if they are few and known. */
  contents?: unknown[];
  bytes: number;
}

/** The nodes that `multiplyAdds` leaves out. */
export interface CostTotalsUncounted {
  unknownShapes: number;
  unknownOps: number;
  controlFlow: number;
}

export interface CostTotals {
  weights: number;
  parameters: number;
  weightBytes: number;
  largestWeights: SizedWeight[];
  multiplyAdds: Dimension;
  /** The nodes that `multiplyAdds` leaves out. */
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
  runs: Dimension;
  /** Whether data picks the branch, so that the most costly is counted. */
  worstCase: boolean;
}

export interface CostDuplicatesItemCopiesItem {
  name: string;
  transposed: boolean;
}

export interface CostDuplicatesItem {
  dtype: string | null;
  shape: Shape;
  /** The whole type, if it is not a tensor. */
  type?: string;
  layout?: string;
  name: string;
  /** The elements, if they are few and known. */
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

export interface CostQuantization {
  quantized: WorkShare;
  weightsOnly: WorkShare;
  float: WorkShare;
  floatNodes: CostQuantizationFloatNodesItem[];
  floatNodeCount: number;
  brokenScales: Diagnostic[];
}

export interface Cost {
  weights: number;
  parameters: number;
  weightBytes: number;
  largestWeights: SizedWeight[];
  multiplyAdds: Dimension;
  /** The nodes that `multiplyAdds` leaves out. */
  uncounted: CostTotalsUncounted;
  path: string;
  by: "module" | "op" | "node";
  /** They add up to the totals. */
  groups: CostGroup[];
  dtypes: Record<string, CostDtypesValue>;
  peakActivationBytes: Dimension;
  peakAt: CostPlace | null;
  /** How many values the peak leaves out. */
  uncountedValues: number;
  uncountedNodes: CostUncountedNodesItem[];
  subgraphs: CostSubgraphsItem[];
  duplicates: CostDuplicatesItem[];
  duplicateBytes: number;
  /** How many may be duplicates, but cannot be read. */
  uncomparedWeights: number;
  quantization: CostQuantization | null;
  /** The symbols of the formulas, with the sizes at which they are compared. */
  sampleSizes: Record<string, number>;
  /** The requested sizes that the model lacks. */
  unusedDims: string[];
}

export interface InfoSignaturesItemInputsItem {
  dtype: string | null;
  shape: Shape;
  /** The whole type, if it is not a tensor. */
  type?: string;
  layout?: string;
  name: string;
  /** The elements, if they are few and known. */
  contents?: unknown[];
  key: string;
}

export interface InfoSignaturesItemOutputsItem {
  dtype: string | null;
  shape: Shape;
  /** The whole type, if it is not a tensor. */
  type?: string;
  layout?: string;
  name: string;
  /** The elements, if they are few and known. */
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
  weights: number;
  parameters: number;
  weightBytes: number;
  largestWeights: SizedWeight[];
  multiplyAdds: Dimension;
  /** The nodes that `multiplyAdds` leaves out. */
  uncounted: CostTotalsUncounted;
  path: string;
  format: "onnx" | "tensorflow" | "ge";
  irVersion: number;
  producer: string | null;
  producerVersion: string | null;
  nodes: number;
  subgraphs: number;
  functions: number;
  inputsWithDefaults: number;
  ops: Record<string, number>;
  opsets: Record<string, number>;
  inputs: Value[];
  outputs: Value[];
  container?: string;
  properties?: Record<string, string>;
  outputsAreStated?: boolean;
  signatures?: InfoSignaturesItem[];
}

/** A string for "NaN", "Infinity" and "-Infinity". */
export type Real = number | string | boolean | null;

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
  dtype: string | null;
  shape: Shape;
  /** The whole type, if it is not a tensor. */
  type?: string;
  layout?: string;
  name: string;
  /** The elements, if they are few and known. */
  contents?: unknown[];
  graph: string;
  elements: number;
  bytes: number;
  offset: number;
  values: unknown[];
  statistics: TensorStatistics | null;
  externalFile?: string;
  storedElements?: number;
}

export interface Page {
  total: number;
  offset: number;
  nextOffset: number | null;
}

export interface Detail {
  aspect: string;
  key: string | null;
  old: string | null;
  new: string | null;
}

export interface ChangesChangedItem {
  name: string | null;
  nodeId: string;
  op: string;
  domain: string;
  graph: string;
  oldNodeId: string;
  details: Detail[];
}

export interface ChangesOthersItem {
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
  ports: ChangesRenamedPortsItem[];
}

export interface ChangesUncompared {
  weights: number;
  bytes: number;
  problem: string | null;
}

/** What differs between two models. With `brief`, a pass's step and `pass/apply` have none of it. */
export interface Changes {
  different?: boolean;
  added?: NodeName[];
  removed?: NodeName[];
  changed?: ChangesChangedItem[];
  others?: ChangesOthersItem[];
  retyped?: number;
  moved?: number;
  renamed?: ChangesRenamed;
  weightsCompared?: boolean;
  uncompared?: ChangesUncompared;
  /** A unified diff of the text views. */
  text?: string;
}

export interface Diff {
  different: boolean;
  added: NodeName[];
  removed: NodeName[];
  changed: ChangesChangedItem[];
  others: ChangesOthersItem[];
  retyped: number;
  moved: number;
  renamed: ChangesRenamed;
  weightsCompared: boolean;
  uncompared: ChangesUncompared;
  /** A unified diff of the text views. */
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
  added?: NodeName[];
  removed?: NodeName[];
  changed?: ChangesChangedItem[];
  others?: ChangesOthersItem[];
  retyped?: number;
  moved?: number;
  renamed?: ChangesRenamed;
  weightsCompared?: boolean;
  uncompared?: ChangesUncompared;
  /** A unified diff of the text views. */
  text?: string;
  previous: string | null;
  nodes: number | null;
  introduced: Diagnostic[];
  resolved: Diagnostic[];
}

export interface HistoryNodeEventsItem {
  path: string;
  number: number;
  stage: string;
  event: "present" | "added" | "removed" | "changed";
  op?: string;
  into?: string | null;
  details?: Detail[];
}

export interface HistoryNode {
  name: string;
  events: HistoryNodeEventsItem[];
  removedBy: Dump | null;
}

/** What a folder of numbered dumps adds to a diff. */
export interface History {
  path?: string;
  kind?: string;
  stages?: HistoryStagesItem[];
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
  added?: NodeName[];
  removed?: NodeName[];
  changed?: ChangesChangedItem[];
  others?: ChangesOthersItem[];
  retyped?: number;
  moved?: number;
  renamed?: ChangesRenamed;
  weightsCompared?: boolean;
  uncompared?: ChangesUncompared;
  /** A unified diff of the text views. */
  text?: string;
  pass: string;
  places: number;
  lossy: boolean;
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
  from: Origin[];
}

export interface Preview {
  different?: boolean;
  added?: NodeName[];
  removed?: NodeName[];
  changed?: ChangesChangedItem[];
  others?: ChangesOthersItem[];
  retyped?: number;
  moved?: number;
  renamed?: ChangesRenamed;
  weightsCompared?: boolean;
  uncompared?: ChangesUncompared;
  /** A unified diff of the text views. */
  text?: string;
  converted: boolean;
  before: ModelSize;
  after: ModelSize;
  /** With `brief`: the waste that is left out of `resolved`, summed up. */
  resolvedWaste?: string;
  /** The result's errors that are not in `introduced`. */
  remainingErrors: Diagnostic[];
  steps: PreviewStepsItem[];
  skipped: Skip[];
  introduced: Diagnostic[];
  resolved: Diagnostic[];
  errors: number;
  totals: Record<string, number>;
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
  places?: number | null;
  reason?: string;
}

export interface RunInput {
  dtype: string | null;
  shape: Shape;
  /** The whole type, if it is not a tensor. */
  type?: string;
  layout?: string;
  name: string;
  /** The elements, if they are few and known. */
  contents?: unknown[];
  /** Whether it was fed, or how it was made up. */
  origin: string;
}

export interface RunOutput {
  dtype: string | null;
  shape: Shape;
  /** The whole type, if it is not a tensor. */
  type?: string;
  layout?: string;
  name: string;
  /** The elements, if they are few and known. */
  contents?: unknown[];
  min?: number | null;
  max?: number | null;
  mean?: number | null;
  nans?: number;
  infinities?: number;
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
  outputs: RunOutput[];
  diagnostics: Diagnostic[];
  notRun: NotRun[];
}

export interface ComparedOutput {
  dtype: string | null;
  shape: Shape;
  /** The whole type, if it is not a tensor. */
  type?: string;
  layout?: string;
  name: string;
  /** The elements, if they are few and known. */
  contents?: unknown[];
  oldName: string;
  agree: boolean;
  /** False if it had no finite element in any run. */
  compared: boolean;
  error: number;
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
  localError: number;
  value: string | null;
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
  output: string | null;
  removedFiles?: string[];
  notes?: string[];
  /** Why nothing was written, if `output` is null. */
  notWritten?: string;
  verification?: Comparison;
  files: WrittenFilesItem[];
}

export interface Remaining {
  output: string | null;
  removedFiles?: string[];
  notes?: string[];
  /** Why nothing was written, if `output` is null. */
  notWritten?: string;
  verification?: Comparison;
  files: WrittenFilesItem[];
  remaining: Diagnostic[];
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
  nodeId: string | null;
  value: string | null;
  op?: string;
  source?: Source;
  line?: number;
  column?: number;
  endLine?: number;
  endColumn?: number;
  excerpt?: NoteExcerpt;
  code: string;
  /** The stable name of the target's rule that gave it. */
  rule?: string;
  severity: Severity;
  related: Note[];
  fixes: Fix[];
  help?: string;
  id?: string;
  relatedIds: (string | null)[];
}

export interface HotNode {
  id: string;
  title: string;
  name?: string;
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

export interface FoundSuggestions {
  op?: string;
  name?: string;
}

export interface Found {
  total: number;
  offset: number;
  nextOffset: number | null;
  nodes: ListedNode[];
  suggestions?: FoundSuggestions;
}

export interface NodesNodesItem {
  name: string | null;
  nodeId: string;
  op: string;
  domain: string;
  graph: string;
  text: string;
  distance: number;
}

export interface Nodes {
  total: number;
  nodes: NodesNodesItem[];
}

export interface ModelTextResult {
  total: number;
  offset: number;
  nextOffset: number | null;
  revision: number;
  text: string;
}

export interface ModelDiffResult {
  different: boolean;
  added: NodeName[];
  removed: NodeName[];
  changed: ChangesChangedItem[];
  others: ChangesOthersItem[];
  retyped: number;
  moved: number;
  renamed: ChangesRenamed;
  weightsCompared: boolean;
  uncompared: ChangesUncompared;
  /** A unified diff of the text views. */
  text: string;
  path?: string;
  kind?: string;
  stages?: HistoryStagesItem[];
  node?: HistoryNode;
}

export interface PassListResult {
  passes: Pass[];
}

export interface Applied {
  different?: boolean;
  added?: NodeName[];
  removed?: NodeName[];
  changed?: ChangesChangedItem[];
  others?: ChangesOthersItem[];
  retyped?: number;
  moved?: number;
  renamed?: ChangesRenamed;
  weightsCompared?: boolean;
  uncompared?: ChangesUncompared;
  /** A unified diff of the text views. */
  text?: string;
  converted: boolean;
  before: ModelSize;
  after: ModelSize;
  /** With `brief`: the waste that is left out of `resolved`, summed up. */
  resolvedWaste?: string;
  /** The result's errors that are not in `introduced`. */
  remainingErrors: Diagnostic[];
  steps: PreviewStepsItem[];
  skipped: Skip[];
  introduced: Diagnostic[];
  resolved: Diagnostic[];
  errors: number;
  totals: Record<string, number>;
  origins?: PreviewOriginsItem[];
  output: string | null;
  removedFiles?: string[];
  notes?: string[];
  /** Why nothing was written, if `output` is null. */
  notWritten?: string;
  verification?: Comparison;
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
  output: string | null;
  removedFiles?: string[];
  notes?: string[];
  /** Why nothing was written, if `output` is null. */
  notWritten?: string;
  verification?: Comparison;
  files: WrittenFilesItem[];
  remaining: Diagnostic[];
  errors: number;
  applied: FixedAppliedItem[];
  /** What the targets still refuse or get wrong. */
  uncured: FixedUncuredItem[];
}

export interface Extracted {
  output: string | null;
  removedFiles?: string[];
  notes?: string[];
  /** Why nothing was written, if `output` is null. */
  notWritten?: string;
  verification?: Comparison;
  files: WrittenFilesItem[];
  remaining: Diagnostic[];
  errors: number;
  nodes: number;
  inputs: Value[];
  outputs: Value[];
  addedInputs: string[];
}

export interface DetailsInputsItem {
  dtype: string | null;
  shape: Shape;
  /** The whole type, if it is not a tensor. */
  type?: string;
  layout?: string;
  name: string;
  /** The elements, if they are few and known. */
  contents?: unknown[];
  port?: string | null;
  portKind?: "required" | "optional" | "dynamic";
  portGroup?: string;
  originDtype?: string | null;
  originShape?: Shape;
  originLayout?: string | null;
  shapeRange?: number[][];
  originShapeRange?: number[][];
  offset?: number | null;
  attributes?: Attributes;
  producer?: string | null;
  origin?: "node" | "input" | "weight" | "absent" | "unresolved";
  /** The producer's type, where it is not the one that this port states. */
  produced?: Type;
  source?: Vertex;
}

export interface DetailsOutputsItem {
  dtype: string | null;
  shape: Shape;
  /** The whole type, if it is not a tensor. */
  type?: string;
  layout?: string;
  name: string;
  /** The elements, if they are few and known. */
  contents?: unknown[];
  port?: string | null;
  portKind?: "required" | "optional" | "dynamic";
  portGroup?: string;
  originDtype?: string | null;
  originShape?: Shape;
  originLayout?: string | null;
  shapeRange?: number[][];
  originShapeRange?: number[][];
  offset?: number | null;
  attributes?: Attributes;
  consumers?: string[];
  consumerCount?: number;
  isGraphOutput?: boolean;
  readers: Vertex[];
}

export interface Details {
  kind: string;
  name: string | null;
  graph: string;
  attributes: Attributes;
  nodeId?: string | null;
  op?: string | null;
  domain?: string;
  controlInputs?: string[];
  controlOutputs?: string[];
  device?: string;
  subgraphNames?: string[];
  opId?: number;
  stream?: number;
  attachedStreams?: number[];
  workspaces?: NodeFactsWorkspacesItem[];
  subgraphs?: NodeFactsSubgraphsItem[];
  captures?: string[];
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
  drawn: number;
  folded: number;
}

export interface FolderModelsResult {
  paths: string[];
}

export interface TargetListResult {
  targets: Target[];
}

export interface CodeListResult {
  codes: ManualPage[];
}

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
  memory: DaemonStatusResultMemory;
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
