import { statSync } from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";
import { pickFile } from "./pick.ts";
import { closestFiles } from "./paths.ts";

/** A model is often exported on another machine, so its file is also looked for in the workspace. */
async function findSource(model: string, recorded: string): Promise<string> {
  const direct = path.resolve(path.dirname(model), recorded);
  if (statSync(direct, { throwIfNoEntry: false })?.isFile()) return direct;
  const pattern = `**/${path.win32.basename(recorded).replace(/[^\w. -]/g, "?")}`;
  const found = await vscode.workspace.findFiles(pattern, undefined, 1000);
  const closest = closestFiles(
    recorded,
    found.map((uri) => uri.fsPath),
  );
  const [first] = closest;
  if (first === undefined) throw new Error(`the model was exported from ${recorded}, which is not here`);
  return closest.length === 1 ? first : pickFile("Which file was the model exported from?", closest);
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
