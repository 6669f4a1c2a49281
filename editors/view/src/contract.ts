// The messages between the graph view and the program that shows it.
//
// A host loads `view.css` and `view.js` into a page with an empty body, under a policy that has at least
//   default-src 'none'; script-src <view.js>; style-src <view.css>; worker-src blob:
// In a VS Code webview the view calls `acquireVsCodeApi()` itself, and keeps its state there.

/** All that the view asks of the daemon. None of them writes anything. */
export const relayedMethods = ["model/view", "model/viewNode", "model/viewSearch", "model/tensor"] as const;

export type RelayedMethod = (typeof relayedMethods)[number];

/** A node by its id, or else a value (a graph's input, output or weight) by its name. */
export interface Target {
  nodeId?: string;
  value?: string;
}

/** What to colour in: what passes would change, or what differs from another model or from the save before. */
export type Comparison = { passes: string[] } | { oldPath: string } | { previous: true };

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
  | { type: "saveSvg"; svg: string }
  /** The user left the comparison. */
  | { type: "comparisonClosed" };

export type HostMessage =
  | {
      type: "open";
      /** The model's file name. */
      title: string;
      /** Which of these messages the host acts on; the view offers only those. */
      offers: ("openText" | "openSource")[];
      /** Start with the neighbourhood of the node or value of this name. */
      around?: string;
      radius?: number;
      select?: Target;
      comparison?: Comparison;
    }
  | { type: "response"; id: number; result?: unknown; error?: Failure }
  /** The model has a new revision, or the daemon is back. The view keeps its place. */
  | { type: "refresh" }
  /** Unfolds what hides the target, and brings it into sight. */
  | { type: "select"; target: Target }
  | { type: "around"; name: string }
  | { type: "compare"; comparison: Comparison | null }
  /** Not needed in VS Code, whose theme the view follows by itself. */
  | { type: "theme"; theme: Theme }
  /** Asks for `saveSvg`. */
  | { type: "exportSvg" };
