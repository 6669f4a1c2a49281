// The messages between the graph view and the program that shows it.
//
// A host loads `view.css` and `view.js` into a page with an empty body, under a policy that has at least
//   default-src 'none'; script-src <view.js>; style-src <view.css>; worker-src blob:
// In a VS Code webview the view calls `acquireVsCodeApi()` itself, and keeps its state there.

/** All that the view asks of the daemon. None of them writes anything. */
export const relayedMethods = [
  "model/view",
  "model/viewNode",
  "model/viewSearch",
  "model/viewTensor",
  "model/viewTargets",
  "model/sizes",
] as const;

export type RelayedMethod = (typeof relayedMethods)[number];

/** A node by its id, or else a value (a graph's input, output or weight) by its name. */
export interface Target {
  nodeId?: string;
  value?: string;
}

/** What to colour in: what passes would change, or what differs from another model or from the save before. */
export type Comparison = { passes: string[] } | { oldPath: string } | { previous: true };

/** What is asked of the model besides its graph. It goes with each request, and wins over the host's settings. */
export interface Question {
  /** Sizes to try, as `--dim` takes them. */
  dims?: string[];
  target?: string[];
  /** Colours in where that goes. */
  cost?: "bytes" | "multiply-adds";
  /** Runs this model too, and colours in the error that each node adds. */
  referencePath?: string;
}

/** One heat map takes the place of another. */
export function withChange(question: Question, change: Question): Question {
  const isHeat = change.cost !== undefined || change.referencePath !== undefined;
  return { ...question, ...(isHeat && { cost: undefined, referencePath: undefined }), ...change };
}

/** A side panel that answers a question. */
export type Answer = "sizes" | "heat" | "targets";

/** The code of a host's failure that is none: the file only has a model's extension. */
export const noModel = -1;

export interface Failure {
  code: number;
  message: string;
  data?: unknown;
}

export type Theme = "light" | "dark";

export type ViewMessage =
  /** The page has loaded, maybe not for the first time. The host answers with `open`. */
  | { type: "ready" }
  /** The host adds `path` (and `inputShapes` or `target`) over the parameters, and answers with `response`. */
  | { type: "request"; id: number; method: RelayedMethod; params: Record<string, unknown> }
  /** The answer is no longer wanted. */
  | { type: "cancel"; id: number }
  /** The user selected this; `select` from the host is not echoed. Ids are those of the model on disk. */
  | { type: "selected"; target: Target }
  /** The user asks for the text view, at the target if there is one. */
  | { type: "openText"; target?: Target }
  /** `file` is as the exporter recorded it, so it is untrusted and may be relative or missing. */
  | { type: "openSource"; file: string; line: number }
  /** The user asks for a copy of the model that this target takes. */
  | { type: "fixFor"; target: string }
  | { type: "saveSvg"; svg: string }
  /** The question as it now stands. */
  | { type: "asked"; question: Question }
  /** The user left the comparison. */
  | { type: "comparisonClosed" };

export type HostMessage =
  | {
      type: "open";
      /** The model's file name. */
      title: string;
      /** Which of these messages the host acts on; the view offers only those. */
      offers: ("openText" | "openSource" | "fixFor")[];
      /** Start with the neighbourhood of the node or value of this name. */
      around?: string;
      radius?: number;
      select?: Target;
      comparison?: Comparison;
      question?: Question;
      topic?: Answer;
    }
  | { type: "response"; id: number; result?: unknown; error?: Failure }
  /** The model has a new revision, or the daemon is back. The view keeps its place. */
  | { type: "refresh" }
  /** Unfolds what hides the target, and brings it into sight. */
  | { type: "select"; target: Target }
  | { type: "around"; name: string }
  | { type: "compare"; comparison: Comparison | null }
  /** Adds to the question, and opens the panel that answers it. */
  | { type: "ask"; question: Question; topic: Answer }
  /** Not needed in VS Code, whose theme the view follows by itself. */
  | { type: "theme"; theme: Theme }
  /** Asks for `saveSvg`. */
  | { type: "exportSvg" };
