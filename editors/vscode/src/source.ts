import { stat } from "node:fs/promises";
import * as path from "node:path";
import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient";
import { pickFile } from "./pick.ts";
import { closestFiles } from "./paths.ts";

/** A model is often exported on another machine, so its file is also looked for in the workspace. */
async function candidatesFor(recorded: string, folder = "/"): Promise<string[]> {
  const direct = path.resolve(folder, recorded);
  if ((await stat(direct).catch(() => undefined))?.isFile()) return [direct];
  const pattern = `**/${path.win32.basename(recorded).replace(/[^\w. -]/g, "?")}`;
  const found = await vscode.workspace.findFiles(pattern, undefined, 1000);
  return closestFiles(
    recorded,
    found.map((uri) => uri.fsPath),
  );
}

async function findSource(model: string, recorded: string): Promise<string> {
  const closest = await candidatesFor(recorded, path.dirname(model));
  const [first] = closest;
  if (first === undefined) throw new Error(`the model was exported from ${recorded}, which is not here`);
  return closest.length === 1 ? first : pickFile("Which file was the model exported from?", closest);
}

async function relocateSources(problems: vscode.Diagnostic[]): Promise<void> {
  const found = new Map<string, string | undefined>();
  for (const { location, message } of problems.flatMap((problem) => problem.relatedInformation ?? [])) {
    if (!message.startsWith("exported from")) continue;
    const recorded = location.uri.fsPath;
    if (!found.has(recorded)) found.set(recorded, (await candidatesFor(recorded))[0]);
    location.uri = vscode.Uri.file(found.get(recorded) ?? recorded);
  }
}

/** Points the problems' "exported from" rows at this machine's files, before they are shown. */
export function withLocalSources(
  onFailure: (error: unknown) => void,
): NonNullable<Middleware["handleDiagnostics"]> {
  const latest = new Map<string, vscode.Diagnostic[]>();
  return (uri, problems, show) => {
    const key = uri.toString();
    latest.set(key, problems);
    void relocateSources(problems)
      .catch(onFailure)
      .then(() => {
        if (latest.get(key) !== problems) return;
        latest.delete(key);
        show(uri, problems);
      });
  };
}

export async function openSource(
  model: string,
  { file, line }: { file: string; line: number },
  viewColumn: vscode.ViewColumn,
): Promise<void> {
  const position = new vscode.Position(Math.max(line - 1, 0), 0);
  await vscode.window.showTextDocument(vscode.Uri.file(await findSource(model, file)), {
    viewColumn,
    selection: new vscode.Range(position, position),
  });
}
