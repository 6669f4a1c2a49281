import * as path from "node:path";
import * as vscode from "vscode";
import { activeModel } from "./documents.ts";
import type { Models } from "./models.ts";
import type { Server } from "./server.ts";
import { settings } from "./settings.ts";
import { describeCounts } from "./wording.ts";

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
    const counts = model && models.statusOf(model)?.counts;
    void vscode.commands.executeCommand("setContext", "graphlens.modelIsActive", Boolean(counts));
    if (server.state === "failed") {
      show("$(debug-disconnect) graphlens: stopped", "Click to restart");
    } else if (server.state === "starting") {
      show("$(sync~spin) graphlens: starting", "Connecting to the daemon");
    } else if (counts) {
      const icon = counts.error ? "error" : counts.warning ? "warning" : "pass";
      const { target } = settings.check();
      const summary = describeCounts(counts) + (target ? ` for ${path.basename(target)}` : "");
      show(`$(${icon}) graphlens: ${summary}`, `${path.basename(model)} has ${summary}. Click for commands.`);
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
