import * as path from "node:path";
import * as vscode from "vscode";
import { answer } from "./notify.ts";
import { inert } from "./wording.ts";

/** Asks for one of the files, or for any other. */
export async function pickFile(title: string, files: string[]): Promise<string> {
  const items = files.map((file) => {
    const folder = path.dirname(vscode.workspace.asRelativePath(file));
    return { label: inert(path.basename(file)), description: folder === "." ? "" : inert(folder), file };
  });
  const other = { label: "$(folder-opened) Another file…", alwaysShow: true, file: undefined };
  const { file } = await answer(
    vscode.window.showQuickPick([...items, other], { title: inert(title), matchOnDescription: true }),
  );
  return file ?? (await answer(vscode.window.showOpenDialog({ title }).then((uris) => uris?.[0]))).fsPath;
}
