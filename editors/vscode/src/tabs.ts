import * as vscode from "vscode";
import { graphViewType } from "./documents.ts";
import type { Models } from "./models.ts";
import type { Server } from "./server.ts";

/**
 * A single click in the Explorer opens a preview tab, which the next file replaces. A click on a problem
 * would so close the model, and take its problems away.
 */
export function keepFaultyGraphsOpen(server: Server, models: Models): vscode.Disposable {
  function keepActiveTab(): void {
    const { input, isPreview } = vscode.window.tabGroups.activeTabGroup.activeTab ?? {};
    if (!isPreview || !(input instanceof vscode.TabInputCustom) || input.viewType !== graphViewType) return;
    const counts = models.statusOf(input.uri.fsPath)?.counts;
    if (counts?.error || counts?.warning) void vscode.commands.executeCommand("workbench.action.keepEditor");
  }

  return vscode.Disposable.from(
    server.onDidCheck(keepActiveTab),
    vscode.window.tabGroups.onDidChangeTabs(keepActiveTab),
    vscode.window.tabGroups.onDidChangeTabGroups(keepActiveTab),
  );
}
