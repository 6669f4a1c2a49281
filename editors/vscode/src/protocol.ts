// The daemon's methods and fields that the extension uses. See docs/protocol.md and docs/lsp.md.

import type { Location, TextDocumentPositionParams } from "vscode-languageclient";
import type { RelayedMethod } from "../../view/src/contract.ts";
import type { Matches } from "../../view/src/results.ts";

export type InputShapes = Record<string, (number | string | null)[]>;

export interface CheckOptions {
  target?: string;
  inputShapes?: InputShapes;
  weights?: boolean;
}

export interface ModelParams extends Omit<CheckOptions, "inputShapes"> {
  path: string;
  defaultInputShapes?: InputShapes;
}

export interface Counts {
  error: number;
  warning: number;
  info: number;
}

export interface Status {
  path: string;
  uri: string;
  revision: number | null;
  counts: Counts;
}

export interface Diagnostic {
  severity: keyof Counts;
  message: string;
  fixes: { title: string; safe: boolean }[];
}

export interface Pass {
  name: string;
  summary: string;
  lossy: boolean;
  options: { name: string; summary: string; default: string | null }[];
  places?: number | null;
  reason?: string;
}

export interface Changes {
  different: boolean;
  added: unknown[];
  removed: unknown[];
  changed: unknown[];
  uncompared: { weights: number };
}

export interface Preview extends Changes {
  converted: boolean;
  steps: unknown[];
  introduced: Diagnostic[];
  resolved: Diagnostic[];
  skipped: { pass: string; reason: string; refused: boolean }[];
}

export interface Output {
  output: string;
  force: boolean;
}

export interface Written {
  output: string;
  errors: number;
}

export interface Texts {
  before: string;
  after: string;
  abridged?: boolean;
}

/** The parameters and the result of each method. */
export interface Methods extends Record<RelayedMethod, [ModelParams, unknown]> {
  "folder/models": [{ path: string }, { paths: string[] }];
  "graphlens/closeModel": [{ path: string }, null];
  "graphlens/compare": [{ path: string; passes?: string[]; newPath?: string }, Texts];
  "graphlens/locate": [{ path: string; name?: string }, Location];
  "graphlens/nodeAt": [TextDocumentPositionParams, { nodeId: string | null; value: string | null } | null];
  "graphlens/openModel": [{ path: string }, Status];
  "model/check": [ModelParams & { limit: number }, { diagnostics: Diagnostic[] }];
  "model/diff": [{ path: string; newPath?: string }, Changes];
  "model/fix": [ModelParams & Output & { unsafe: boolean }, Written & { applied: unknown[] }];
  "model/info": [{ path: string }, { inputs: { name: string }[] }];
  "model/viewSearch": [ModelParams & { text: string }, Matches];
  "pass/apply": [ModelParams & Output & { passes: string[] }, Written & Preview];
  "pass/list": [Partial<ModelParams>, { passes: Pass[] }];
  "pass/preview": [ModelParams & { passes: string[] }, Preview];
  "workspace/executeCommand": [{ command: string; arguments: unknown[] }, Written];
  "workspace/textDocumentContent": [{ uri: string }, { text: string }];
}
