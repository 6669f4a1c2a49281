// What the extension can ask: the protocol's methods, and the language server's own. See docs/lsp.md.

import type { Location, TextDocumentPositionParams } from "vscode-languageclient";
import type { Counts, Dimension, Methods as ProtocolMethods } from "../../protocol.ts";

export type InputShapes = Record<string, Dimension[]>;

export interface CheckOptions {
  target?: string[];
  inputShapes?: InputShapes;
  weights?: boolean;
}

export interface ModelParams extends Omit<CheckOptions, "inputShapes"> {
  path: string;
  defaultInputShapes?: InputShapes;
}

export interface Status {
  path: string;
  uri: string;
  revision: number | null;
  counts: Counts;
  /** Why there was nothing to check. */
  noModel: "missing" | "foreign" | null;
  /** Those that it was really checked against. */
  targets: string[];
  /** Each with the reason. */
  ignoredSettings: Partial<Record<keyof CheckOptions | "all", string>>;
}

export interface Output {
  output: string;
  force: boolean;
}

export interface Written {
  output: string | null;
  errors: number;
}

export interface Texts {
  before: string;
  after: string;
  abridged?: boolean;
}

export interface Methods extends ProtocolMethods {
  "graphlens/closeModel": { params: { path: string }; result: null };
  "graphlens/compare": { params: { path: string; passes?: string[]; newPath?: string }; result: Texts };
  "graphlens/locate": { params: { path: string; name?: string }; result: Location };
  "graphlens/nodeAt": {
    params: TextDocumentPositionParams;
    result: { nodeId: string | null; value: string | null } | null;
  };
  "graphlens/openModel": { params: { path: string; ifModel: boolean }; result: Status };
  "workspace/executeCommand": { params: { command: string; arguments: unknown[] }; result: Written };
  "workspace/textDocumentContent": { params: { uri: string }; result: { text: string } };
}
