// Commands whose answer is shown in the graph.

import * as path from "node:path";
import * as vscode from "vscode";
import type { Answer, Question } from "../../../view/src/contract.ts";
import { answer, withProgress } from "../notify.ts";
import { pickFile } from "../pick.ts";
import type { Services } from "../services.ts";
import { inert } from "../wording.ts";
import { workspaceModels } from "./workspace.ts";

/** The work is done here, where it can be cancelled. The daemon keeps the result for the graph's own request. */
async function ask(
  { server, graphs }: Services,
  model: string,
  title: string,
  question: Question,
  topic: Answer,
) {
  const graph = await graphs.show(model);
  const method = topic === "sizes" ? "model/sizes" : "model/view";
  await withProgress(title, (token, report) =>
    server.requestWithProgress(method, graph.paramsWith(question), token, report),
  );
  graph.ask(question, topic);
}

export function showSizes(services: Services, model: string): Promise<void> {
  return ask(services, model, "Finding the sizes at which it runs", {}, "sizes");
}

export async function compareOutputs(services: Services, model: string): Promise<void> {
  const others = (await workspaceModels(services)).filter((other) => other !== model);
  const referencePath = await pickFile(`Which model should ${path.basename(model)} agree with?`, others);
  await ask(services, model, "Running both models", { referencePath }, "heat");
}

export function showCost(services: Services, model: string): Promise<void> {
  return ask(services, model, "Counting", { cost: "bytes" }, "heat");
}

export async function targetChoices({ server }: Services, model: string) {
  const { targets } = await server.request("target/list", { folder: path.dirname(model) });
  const newest = targets.map(({ name, description }) => ({
    label: inert(name),
    detail: inert(description),
    name,
  }));
  const older = targets.flatMap(({ name, versions }) =>
    versions
      .slice(0, -1)
      .reverse()
      .map(({ version }) => ({ label: inert(`${name}@${version}`), name: `${name}@${version}` })),
  );
  return [
    ...newest,
    { label: "older versions", kind: vscode.QuickPickItemKind.Separator, name: "" },
    ...older,
  ];
}

export async function checkTargets(services: Services, model: string): Promise<void> {
  const options = { title: "Check against which targets?", canPickMany: true } as const;
  const chosen = await answer(vscode.window.showQuickPick(await targetChoices(services, model), options));
  await ask(
    services,
    model,
    "Checking against the targets",
    { target: chosen.map(({ name }) => name) },
    "targets",
  );
}
