import * as vscode from "vscode";
import type { Models } from "./models.ts";
import type { Server } from "./server.ts";
import { describeCounts } from "./wording.ts";

/** A binary model's problems stand on its listing, so VS Code does not mark the file itself in the Explorer. */
export function markFaultyFiles(server: Server, models: Models): vscode.Disposable {
  const faulty = new Set<string>();
  const changed = new vscode.EventEmitter<vscode.Uri | undefined>();

  function decorationOf({ scheme, fsPath }: vscode.Uri): vscode.FileDecoration | undefined {
    const counts = scheme === "file" && faulty.has(fsPath) ? models.statusOf(fsPath)?.counts : undefined;
    if (!counts) return undefined;
    const count = counts.error + counts.warning;
    const color = new vscode.ThemeColor(counts.error ? "list.errorForeground" : "list.warningForeground");
    const badge = count < 10 ? String(count) : "9+";
    const decoration = new vscode.FileDecoration(badge, describeCounts(counts), color);
    decoration.propagate = true;
    return decoration;
  }

  return vscode.Disposable.from(
    vscode.window.registerFileDecorationProvider({
      onDidChangeFileDecorations: changed.event,
      provideFileDecoration: decorationOf,
    }),
    server.onDidSummarise(({ model, isFaulty }) => {
      if (isFaulty) faulty.add(model);
      else if (faulty.delete(model)) changed.fire(vscode.Uri.file(model));
    }),
    server.onDidCheck(({ path }) => faulty.has(path) && changed.fire(vscode.Uri.file(path))),
    server.onDidChangeState(() => {
      faulty.clear();
      changed.fire(undefined);
    }),
  );
}
