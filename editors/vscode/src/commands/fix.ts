import * as path from "node:path";
import * as vscode from "vscode";
import { answer, inform, warn, withProgress } from "../notify.ts";
import type { Diagnostic } from "../../../protocol.ts";
import type { Services } from "../services.ts";
import { modelParams } from "../settings.ts";
import { counted, inert } from "../wording.ts";
import { announce, chooseOutput } from "./output.ts";
import { targetChoices } from "./questions.ts";

const writeFixedCommand = "graphlens.writeFixed";

/** Whether to apply unsafe fixes too. It asks only if there are some. */
async function wantsUnsafe(fixes: Diagnostic["fixes"]): Promise<boolean> {
  const titles = (safe: boolean) =>
    inert([...new Set(fixes.filter((fix) => fix.safe === safe).map((fix) => fix.title))].join("; "));
  const choices = [
    { label: "Safe fixes", description: "keep what the model computes", detail: titles(true), unsafe: false },
    { label: "All fixes", description: "may change what it computes", detail: titles(false), unsafe: true },
  ].filter(({ detail }) => detail);
  if (!choices.some(({ unsafe }) => unsafe)) return false;
  return (await answer(vscode.window.showQuickPick(choices, { title: "Which fixes?" }))).unsafe;
}

export async function fix(services: Services, model: string): Promise<void> {
  const { server } = services;
  const params = modelParams(model);
  const { diagnostics } = await server.request("model/check", { ...params, limit: 100 });
  const fixes = diagnostics.flatMap((diagnostic) => diagnostic.fixes);
  if (fixes.length === 0) {
    const lack = diagnostics.length > 0 ? "no problem that graphlens can fix" : "no problems";
    inform(`${path.basename(model)} has ${lack}.`);
    return;
  }
  const unsafe = await wantsUnsafe(fixes);
  const output = await chooseOutput(model, "fixed");
  const written = await withProgress("Fixing the model", (token) =>
    server.request("model/fix", { ...params, ...output, unsafe }, token),
  );
  announce(services, model, written, `${counted(written.applied.length, "problem")} fixed`);
}

/** Writes the model in an equal form that the target takes. */
export async function fixForTarget(services: Services, model: string, given?: string): Promise<void> {
  const title = "Fix the model for which target?";
  const target =
    given ??
    (await answer(vscode.window.showQuickPick(await targetChoices(services, model), { title }))).name;
  const name = path.basename(target, ".toml");
  const output = await chooseOutput(model, name.replace(/[^\w.-]/g, "-"));
  const params = { ...modelParams(model), ...output, target: [target] };
  const written = await withProgress(`Fixing the model for ${name}`, (token, report) =>
    services.server.requestWithProgress("model/fix", params, token, report),
  );
  const fixed = written.applied.reduce((sum, { count = 1 }) => sum + count, 0);
  announce(services, model, written, written.notWritten ?? `${counted(fixed, "problem")} fixed`);
  const [left] = written.uncured;
  if (left)
    warn(
      `No equal form was found for ${counted(written.uncured.length, "kind")} of problem, such as: ${left.message}.`,
    );
}

/** VS Code's own Quick Fix is off in a read-only editor, which a listing is. */
export async function quickFix(): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return;
  const actions = await vscode.commands.executeCommand<vscode.CodeAction[]>(
    "vscode.executeCodeActionProvider",
    editor.document.uri,
    editor.selection,
    vscode.CodeActionKind.QuickFix.value,
  );
  const choices = actions.flatMap(({ title, command }) =>
    command?.command === writeFixedCommand ? [{ label: inert(title), command }] : [],
  );
  if (choices.length === 0) {
    inform("There is no fix for this line.");
    return;
  }
  const { command } = await answer(vscode.window.showQuickPick(choices, { title: "Which fix?" }));
  await vscode.commands.executeCommand(command.command, command.arguments?.[0]);
}

/** Carries out a listing's quick fix. */
export async function writeFixed(services: Services, offer: { path: string }): Promise<void> {
  const output = await chooseOutput(offer.path, "fixed");
  const command = { command: writeFixedCommand, arguments: [{ ...offer, ...output }] };
  // The server announces the result.
  await withProgress("Fixing the model", (token) =>
    services.server.request("workspace/executeCommand", command, token),
  );
}
