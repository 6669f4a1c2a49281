import * as path from "node:path";
import * as vscode from "vscode";
import { inform, isCancellation, warn, withProgress } from "../notify.ts";
import type { Services } from "../services.ts";
import { settings } from "../settings.ts";
import { counted, describeCounts, messageOf } from "../wording.ts";

/** Stands for the last check, as the holder of its models. */
const workspaceCheck = {};

export async function workspaceModels({ server }: Services): Promise<string[]> {
  const excluded = new Set(settings.excludedFolders());
  const folders = vscode.workspace.workspaceFolders ?? [];
  const found = await withProgress("Looking for models", (token) =>
    Promise.all(
      folders.map(async ({ uri: { fsPath: folder } }) => {
        const { paths } = await server.request("folder/models", { path: folder }, token);
        const foldersTo = (model: string) => path.relative(folder, model).split("/");
        return paths.filter((model) => !foldersTo(model).some((name) => excluded.has(name)));
      }),
    ),
  );
  return [...new Set(found.flat())];
}

export function clearWorkspaceProblems({ models }: Services): void {
  models.release(workspaceCheck);
}

export async function checkWorkspace(services: Services): Promise<void> {
  const paths = await workspaceModels(services);
  clearWorkspaceProblems(services);
  if (paths.length === 0) throw new Error("there are no models in this workspace");

  const total = { error: 0, warning: 0 };
  const failures: string[] = [];
  await withProgress(`Checking ${counted(paths.length, "model")}`, async (token, report) => {
    for (const [index, model] of paths.entries()) {
      report(`${path.basename(model)} (${index + 1} of ${paths.length})`);
      if (token.isCancellationRequested) throw new vscode.CancellationError();
      try {
        const { counts } = await services.models.hold(model, workspaceCheck, token);
        total.error += counts.error;
        total.warning += counts.warning;
      } catch (error) {
        if (isCancellation(error)) throw error;
        failures.push(`${vscode.workspace.asRelativePath(model)}: ${messageOf(error)}`);
      }
    }
  });

  if (total.error + total.warning > 0)
    await vscode.commands.executeCommand("workbench.panel.markers.view.focus");
  const summary = `Checked ${counted(paths.length - failures.length, "model")}: ${describeCounts(total)}.`;
  failures.forEach(services.server.logFailure);
  const showLog = { "Show Log": () => services.server.log.show() };
  if (failures[0])
    warn(`${summary} ${failures.length} could not be checked, such as ${failures[0]}`, showLog);
  else inform(summary);
}
