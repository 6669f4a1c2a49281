import * as path from "node:path";
import type * as vscode from "vscode";
import { onSettingsChange, settings } from "./settings.ts";

/** Gives terminals the editor's `graphlens`, and so its daemon. One that the user has installed comes first. */
export function shareWithTerminals(context: vscode.ExtensionContext): vscode.Disposable {
  const environment = context.environmentVariableCollection;
  // The folder changes with each version of the extension.
  environment.persistent = false;

  function update(): void {
    environment.clear();
    const socket = settings.socket();
    if (socket) environment.replace("GRAPHLENS_SOCKET", socket);
    if (settings.addToPath()) environment.append("PATH", `:${path.dirname(settings.program(context))}`);
  }

  update();
  return onSettingsChange(["path", "socket", "addToPath"], update);
}
