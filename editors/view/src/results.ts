// The parameters and results of the daemon's methods, as docs/view.md describes them.

export type Mark = "added" | "removed" | "changed";
export type Severity = "error" | "warning" | "info";

export interface Label {
  kind: "constant" | "shared" | "outside" | "more";
  key: string;
  text?: string;
  source?: string;
}

export interface Box extends Partial<Record<Mark | "nodes" | "errors" | "warnings", number>> {
  id: string;
  kind: "node" | "input" | "output" | "missing" | "scope" | "run" | "graph";
  parent?: string;
  /** Absent if it holds nothing. */
  open?: boolean;
  title: string;
  subtitle?: string;
  name?: string;
  category?: string;
  mark?: Mark;
  labels?: Label[];
  hiddenReaders?: number;
}

export interface Edge {
  from: string;
  to: string;
  value?: string;
  label?: string;
  mark?: Mark;
}

export interface Brief {
  id: string;
  title: string;
  name?: string;
}

export interface Fault {
  code: string;
  severity: Severity;
  message: string;
  id?: string;
  help?: string;
}

export interface Picture {
  graph: string;
  nodes: number;
  cutShort: boolean;
  boxes: Box[];
  edges: Edge[];
  focus?: string;
  faults: Fault[];
  counts: Record<Severity, number>;
  comparison?: Record<Mark, number> & { different: boolean; changes: (Brief & { mark: Mark })[] };
}

export interface Wishes {
  graph?: string;
  open?: string[];
  openDeeply?: string;
  reveal?: string;
  around?: string;
  radius?: number;
}

export interface Typed {
  dtype: string | null;
  shape: (number | string | null)[] | null;
  type?: string;
  layout?: string;
  contents?: unknown[];
}

export interface Port extends Typed {
  name: string | null;
  port?: string | null;
  origin?: "node" | "input" | "weight" | "absent" | "unresolved";
  source?: Brief;
  readers?: Brief[];
  consumerCount?: number;
}

export interface Details {
  id: string;
  kind: "node" | "input" | "output";
  name: string | null;
  op?: string;
  domain?: string;
  doc?: string;
  graph: string;
  mark?: Mark;
  attributes: Record<string, unknown>;
  inputs: Port[];
  outputs: Port[];
  controlInputs?: string[];
  device?: string;
  stream?: number;
  function?: string;
  source?: { file?: string; line?: number; code?: string; module?: string };
  diagnostics: Fault[];
  details?: { aspect: string; key: string | null; old: string | null; new: string | null }[];
}

export interface Matches {
  total: number;
  matches: (Brief & { value?: string })[];
}

export interface Tensor {
  elements: number;
  values: unknown[];
  statistics: Record<string, number | string | null> | null;
}

export interface Methods {
  "model/view": { params: Wishes; result: Picture };
  "model/viewNode": { params: { name: string }; result: Details };
  "model/viewSearch": { params: { text: string }; result: Matches };
  "model/tensor": { params: { name: string; limit: number }; result: Tensor };
}
