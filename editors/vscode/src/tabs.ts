import * as vscode from "vscode";
import { allTabs, graphViewType } from "./documents.ts";
import type { Models } from "./models.ts";
import type { Server } from "./server.ts";

// As the selectors of the graph editor in package.json, and `documentSelector`.
const binaryModelName = /\.(onnx|pb|om|air|ckpt(-[^/]*)?\.meta)$/i;
const textModelName = /\.(onnxte?xt|textproto|txtpb|prototxt|pbtxt)$|\/ge_proto_[^/]*\.txt$/i;

function modelOfTab({ input }: vscode.Tab): string[] {
  const isGraph = input instanceof vscode.TabInputCustom && input.viewType === graphViewType;
  const isText = input instanceof vscode.TabInputText && textModelName.test(input.uri.path);
  return (isGraph || isText) && input.uri.scheme === "file" ? [input.uri.fsPath] : [];
}

/** After a reload, VS Code opens a tab's document or editor only once the tab is shown. */
export function holdModelsOfTabs(server: Server, models: Models): vscode.Disposable {
  const holders = new Map<string, object>();

  function update(): void {
    const open = new Set(allTabs().flatMap(modelOfTab));
    for (const [model, holder] of holders) {
      if (open.has(model)) continue;
      holders.delete(model);
      models.release(holder);
    }
    for (const model of open) {
      if (holders.has(model)) continue;
      const holder = {};
      holders.set(model, holder);
      models.hold(model, holder).catch(server.logFailure);
    }
  }

  update();
  return vscode.window.tabGroups.onDidChangeTabs(update);
}

/** A model that was opened before VS Code knew of this extension is shown as bytes. */
export async function reopenRawModels(): Promise<void> {
  const associations = vscode.workspace.getConfiguration("workbench").get<object>("editorAssociations", {});
  const isUsersChoice = (file: string) =>
    Object.entries(associations).some(
      ([pattern, editor]) => editor !== graphViewType && file.endsWith(pattern.replace(/^.*\*/, "")),
    );
  for (const tab of allTabs()) {
    const { input, group, isActive, isPreview, isDirty } = tab;
    if (!(input instanceof vscode.TabInputText) || input.uri.scheme !== "file" || isDirty) continue;
    if (!binaryModelName.test(input.uri.path) || isUsersChoice(input.uri.path)) continue;
    const options = {
      viewColumn: group.viewColumn,
      preview: isPreview,
      background: !isActive,
      preserveFocus: !group.isActive,
    };
    await vscode.commands.executeCommand("vscode.openWith", input.uri, graphViewType, options);
    const isRaw = (each: vscode.Tab) =>
      each.input instanceof vscode.TabInputText && each.input.uri.path === input.uri.path;
    await vscode.window.tabGroups.close(allTabs().filter(isRaw), true);
  }
}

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
