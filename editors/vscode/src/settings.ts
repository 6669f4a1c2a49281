import * as path from "node:path";
import * as vscode from "vscode";
import type { CheckOptions, InputShapes, ModelParams } from "./requests.ts";

// In a workspace that is not trusted, VS Code withholds the values that package.json lists as restricted.
const section = () => vscode.workspace.getConfiguration("graphlens");

function fromWorkspace(file: string): string {
  return path.resolve(vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? "/", file);
}

function pathSetting(name: string): string | undefined {
  const value = section().get<string>(name, "");
  return value ? fromWorkspace(value) : undefined;
}

export const settings = {
  program: (context: vscode.ExtensionContext) =>
    pathSetting("path") ?? context.asAbsolutePath("bin/graphlens"),
  socket: () => pathSetting("socket"),
  addToPath: () => section().get<boolean>("addToPath", true),
  linkSelections: () => section().get<boolean>("linkSelections", true),
  excludedFolders: () => section().get<string[]>("excludedFolders", []),

  /** What is not set is left out, so that graphlens.toml decides. */
  check(): CheckOptions {
    const targets = [section().get<unknown>("target", "")].flat().filter(Boolean).map(String);
    const isFile = (target: string) => /\/|\.toml(@|$)/.test(target);
    return {
      target:
        targets.length > 0 ? targets.map((each) => (isFile(each) ? fromWorkspace(each) : each)) : undefined,
      inputShapes: section().get<InputShapes>("inputShapes"),
      weights: section().get<boolean>("weights", false) || undefined,
    };
  },
};

/** The settings as a `model/…` or `pass/…` request carries them. */
export function modelParams(model: string): ModelParams {
  const { inputShapes, ...options } = settings.check();
  return { ...options, path: model, defaultInputShapes: inputShapes };
}

export function onSettingsChange(names: string[], listener: () => unknown): vscode.Disposable {
  return vscode.workspace.onDidChangeConfiguration((event) => {
    if (names.some((name) => event.affectsConfiguration(`graphlens.${name}`))) listener();
  });
}

export const checkSettings = ["target", "inputShapes", "weights"];
