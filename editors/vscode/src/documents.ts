// Which model a document or a tab shows.

import * as vscode from "vscode";

export const graphViewType = "graphlens.graph";
export const listingScheme = "graphlens";
export const comparisonScheme = "graphlens-diff";

export const documentSelector = [
  { scheme: listingScheme },
  { scheme: "file", language: "onnxtxt" },
  { scheme: "file", pattern: "**/*.{textproto,txtpb,prototxt,pbtxt}" },
  { scheme: "file", pattern: "**/ge_proto_*.txt" },
];

/** Whether the language server serves it. */
export function isServed(document: vscode.TextDocument): boolean {
  return vscode.languages.match(documentSelector, document) > 0;
}

/** The model of a file, a listing or a side of a comparison. */
export function modelOf(uri: vscode.Uri): string | undefined {
  switch (uri.scheme) {
    case "file":
      return uri.fsPath;
    case listingScheme:
      return uri.path.replace(/\.graph(-\d+)?$/, "");
    case comparisonScheme:
      return uri.path.replace(/\.\w+\.graph$/, "");
    default:
      return undefined;
  }
}

export function activeModel(): string | undefined {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  if (input instanceof vscode.TabInputCustom && input.viewType === graphViewType) return modelOf(input.uri);
  const document = vscode.window.activeTextEditor?.document;
  if (!document) return undefined;
  return isServed(document) || document.uri.scheme === comparisonScheme ? modelOf(document.uri) : undefined;
}

/** A text model's document, if it differs from the file. */
export function unsavedDocument(model: string): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find(
    ({ uri, isDirty }) => isDirty && uri.scheme === "file" && uri.fsPath === model,
  );
}

export function allTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap((group) => group.tabs);
}
