import * as path from "node:path";
import * as vscode from "vscode";
import { comparisonOf } from "../comparisons.ts";
import { modelOf } from "../documents.ts";
import { answer, inform, warn, withProgress } from "../notify.ts";
import { isCompiled } from "../paths.ts";
import type { Pass, Preview } from "../../../protocol.ts";
import type { Services } from "../services.ts";
import { modelParams } from "../settings.ts";
import { counted, describeChanges, inert } from "../wording.ts";
import { announce, chooseOutput } from "./output.ts";

const split = (passes: string) => passes.split(",").map((pass) => pass.trim());

function itemOf(pass: Pass) {
  const effect = pass.places ? counted(pass.places, "place") : inert(pass.reason ?? "");
  const description = [effect, pass.lossy && "may change results"].filter(Boolean).join(" · ");
  return { label: pass.name, description, detail: pass.summary, pass };
}

/** A pass with its options spelled out, for the user to edit, if it cannot run without them. */
async function withOptions({ name, options, places }: Pass): Promise<string> {
  const needed = options.filter((option) => option.default === null);
  if (places !== null || needed.length === 0) return name;
  const value = name + needed.map((option) => `:${option.name}=`).join("");
  const prompt = needed.map((option) => `${option.name}: ${option.summary}`).join(" ");
  return answer(vscode.window.showInputBox({ prompt, value, valueSelection: [value.length, value.length] }));
}

async function choosePasses({ server }: Services, model: string, title: string): Promise<string[]> {
  const params = modelParams(model);
  const { passes } = await withProgress("Trying each pass", (token) =>
    server.request("pass/list", params, token),
  );
  const separator = (label: string) => ({ label, kind: vscode.QuickPickItemKind.Separator });
  const items: (vscode.QuickPickItem & { pass?: Pass })[] = [
    separator("would change this model"),
    ...passes.filter((pass) => pass.places).map(itemOf),
    separator(""),
    { label: "$(edit) Several passes, or a pass with options…", alwaysShow: true },
    separator("others"),
    ...passes.filter((pass) => !pass.places).map(itemOf),
  ];
  const { pass } = await answer(vscode.window.showQuickPick(items, { title }));
  if (pass) return split(await withOptions(pass));
  const typed = vscode.window.showInputBox({
    title,
    prompt: "Passes run in this order.",
    placeHolder: "eliminate-identity, eliminate-common:max-bytes=4096",
  });
  return split(await answer(typed));
}

function remarksOn({ introduced, resolved, skipped }: Preview): string[] {
  const [firstFault] = introduced;
  const [firstSkip] = skipped.toSorted((a, b) => Number(b.refused) - Number(a.refused));
  return [
    resolved.length > 0 && `That resolves ${counted(resolved.length, "problem")}.`,
    firstFault && `It introduces ${counted(introduced.length, "problem")}: ${firstFault.message}.`,
    firstSkip?.refused
      ? `${firstSkip.pass} did not run: ${firstSkip.reason}.`
      : firstSkip &&
        `It skips ${counted(skipped.length, "place")}${skipped.length > 1 ? "; the first" : ""}: ${firstSkip.reason}.`,
  ].filter((remark) => typeof remark === "string");
}

/** What the passes would do. If that is nothing, it says so and gives nothing. */
async function tryPasses({ server }: Services, model: string, passes: string[]) {
  const params = modelParams(model);
  const preview = await withProgress(`Running ${passes.join(", ")}`, (token) =>
    server.request("pass/preview", { ...params, passes }, token),
  );
  if (preview.steps.length > 0) return preview;
  inform([`${passes.join(", ")} would not change ${path.basename(model)}.`, ...remarksOn(preview)].join(" "));
  return undefined;
}

async function write(services: Services, model: string, passes: string[], preview: Preview): Promise<void> {
  const tag = passes.length > 1 ? "rewritten" : passes.join().replace(/:.*/, "");
  const output = await chooseOutput(model, tag, isCompiled(model) || preview.converted);
  const params = { ...modelParams(model), ...output, passes };
  const written = await withProgress(`Applying ${passes.join(", ")}`, (token) =>
    services.server.request("pass/apply", params, token),
  );
  if (!written.output) {
    warn(`Nothing was written for ${path.basename(model)}, as ${written.notWritten ?? "a pass refused"}.`);
    return;
  }
  await services.comparisons.close(model);
  announce(services, model, written, describeChanges(written));
}

async function tryAndWrite(services: Services, model: string, passes: string[]): Promise<void> {
  const preview = await tryPasses(services, model, passes);
  if (preview) await write(services, model, passes, preview);
}

export async function previewPasses(services: Services, model: string): Promise<void> {
  const passes = await choosePasses(services, model, "Preview a pass");
  const preview = await tryPasses(services, model, passes);
  if (!preview) return;
  await services.comparisons.show(model, { passes });
  const tell = preview.introduced.some(({ severity }) => severity !== "info") ? warn : inform;
  tell([`${passes.join(", ")}: ${describeChanges(preview)}.`, ...remarksOn(preview)].join(" "), {
    "Apply…": () => write(services, model, passes, preview),
  });
}

export async function applyPasses(services: Services, model: string): Promise<void> {
  await tryAndWrite(services, model, await choosePasses(services, model, "Apply a pass"));
}

export async function applyPreview(services: Services, uri = vscode.window.activeTextEditor?.document.uri) {
  const model = uri && modelOf(uri);
  const comparison = comparisonOf(uri);
  if (model && comparison && "passes" in comparison) await tryAndWrite(services, model, comparison.passes);
}
