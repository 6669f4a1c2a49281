import * as path from "node:path";
import * as vscode from "vscode";
import { activeModel } from "./documents.ts";
import type { Models } from "./models.ts";
import type { Server } from "./server.ts";
import { describeCounts, inert } from "./wording.ts";

const listCommands = {
  title: "Commands",
  command: "workbench.action.quickOpen",
  arguments: [">graphlens: "],
};

/** Shows how the active model fares, or that the server is in trouble. */
export function showStatus(server: Server, models: Models): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  item.name = "graphlens";

  function show(text: string, tooltip: string): void {
    const hasFailed = server.state === "failed";
    item.text = text;
    item.tooltip = tooltip;
    item.command = hasFailed ? "graphlens.restart" : listCommands;
    item.backgroundColor = hasFailed ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
    item.show();
  }

  function update(): void {
    const model = activeModel();
    const status = model === undefined ? undefined : models.statusOf(model);
    void vscode.commands.executeCommand("setContext", "graphlens.modelIsActive", status?.noModel === null);
    if (server.state === "failed") {
      show("$(debug-disconnect) graphlens: stopped", "Click to restart");
    } else if (server.state === "starting") {
      show("$(sync~spin) graphlens: starting", "Connecting to the daemon");
    } else if (status?.noModel === "missing") {
      show(
        "$(circle-slash) graphlens: no such file",
        `${path.basename(status.path)} was deleted or renamed.`,
      );
    } else if (status?.noModel === null) {
      const { counts, targets, ignoredSettings } = status;
      const reasons = Object.values(ignoredSettings);
      const icon = counts.error ? "error" : counts.warning ? "warning" : "pass";
      const summary = describeCounts(counts) + (targets.length > 0 ? ` for ${targets.join(", ")}` : "");
      show(
        `$(${icon}) graphlens: ${inert(summary)}${reasons.length > 0 ? " (a setting is ignored)" : ""}`,
        [`${path.basename(status.path)} has ${summary}. Click for commands.`, ...reasons].join("\n"),
      );
    } else {
      item.hide();
    }
  }

  return vscode.Disposable.from(
    item,
    server.onDidChangeState(update),
    server.onDidCheck(update),
    vscode.window.onDidChangeActiveTextEditor(update),
    vscode.window.tabGroups.onDidChangeTabs(update),
    vscode.window.tabGroups.onDidChangeTabGroups(update),
  );
}
