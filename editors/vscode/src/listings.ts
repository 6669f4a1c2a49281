import * as vscode from "vscode";
import { comparisonScheme, isServed, listingScheme } from "./documents.ts";
import type { Server } from "./server.ts";

/**
 * Starts the server for the documents that it serves. The language client provides listings only while it
 * runs; this provider stands in for it meanwhile, and renews them after a restart.
 */
export function serveDocuments(server: Server): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri>();

  function adopt(document: vscode.TextDocument): void {
    if (isServed(document)) server.start();
    const isListing = [listingScheme, comparisonScheme].includes(document.uri.scheme);
    if (isListing && document.languageId !== "graphlens-listing") {
      void vscode.languages.setTextDocumentLanguage(document, "graphlens-listing");
    }
  }

  vscode.workspace.textDocuments.forEach(adopt);
  return vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument(adopt),
    vscode.workspace.registerTextDocumentContentProvider(listingScheme, {
      onDidChange: changed.event,
      provideTextDocumentContent: async (uri, token) =>
        (await server.request("workspace/textDocumentContent", { uri: uri.toString() }, token)).text,
    }),
    server.onDidChangeState((state) => {
      if (state !== "running") return;
      for (const { uri } of vscode.workspace.textDocuments) {
        if (uri.scheme === listingScheme) changed.fire(uri);
      }
    }),
  );
}
