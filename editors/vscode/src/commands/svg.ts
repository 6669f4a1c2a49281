import * as vscode from "vscode";
import { answer } from "../notify.ts";

export async function saveSvg(model: string, svg: string): Promise<void> {
  const defaultUri = vscode.Uri.file(`${model.replace(/\.\w+$/, "")}.svg`);
  const uri = await answer(vscode.window.showSaveDialog({ defaultUri, filters: { SVG: ["svg"] } }));
  await vscode.workspace.fs.writeFile(uri, Buffer.from(svg));
}
