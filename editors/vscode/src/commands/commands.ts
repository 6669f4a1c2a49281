import * as vscode from "vscode";
import { activeModel, modelOf, unsavedDocument } from "../documents.ts";
import { confirm, reporting } from "../notify.ts";
import { pickFile } from "../pick.ts";
import type { Services } from "../services.ts";
import { compareWithModel, compareWithPreviousSave } from "./compare.ts";
import { fix, fixForTarget, quickFix, writeFixed } from "./fix.ts";
import { goToNode } from "./go-to-node.ts";
import { applyPasses, applyPreview, previewPasses } from "./passes.ts";
import { checkTargets, compareOutputs, showCost, showSizes } from "./questions.ts";
import { saveSvg } from "./svg.ts";
import { checkWorkspace, clearWorkspaceProblems, workspaceModels } from "./workspace.ts";

type ModelCommand = (services: Services, model: string) => Promise<void>;

/** The daemon reads the file for these, not the editor's buffer. */
function onSavedFile(command: ModelCommand): ModelCommand {
  return async (services, model) => {
    const document = unsavedDocument(model);
    if (document) {
      await confirm("This command works on the saved model. Save your changes first?", "Save");
      if (!(await document.save())) return;
    }
    await command(services, model);
  };
}

const modelCommands: Record<string, ModelCommand> = {
  showGraph: ({ navigation }, model) => navigation.showGraph(model),
  showText: ({ navigation, graphs }, model) => navigation.showText(model, graphs.of(model)?.selection),
  goToNode: onSavedFile(goToNode),
  previewPasses: onSavedFile(previewPasses),
  applyPasses: onSavedFile(applyPasses),
  fix: onSavedFile(fix),
  compareWithPreviousSave: onSavedFile(compareWithPreviousSave),
  compareWithModel: onSavedFile(compareWithModel),
  compareOutputs: onSavedFile(compareOutputs),
  showSizes: onSavedFile(showSizes),
  showCost: onSavedFile(showCost),
  checkTargets: onSavedFile(checkTargets),
  fixForTarget: onSavedFile(fixForTarget),
};

/** The one whose menu was used, or the active one, or else one that the user picks. */
async function chooseModel(services: Services, argument: unknown): Promise<string> {
  const model = argument instanceof vscode.Uri ? modelOf(argument) : activeModel();
  return model ?? pickFile("Which model?", await workspaceModels(services));
}

export function registerCommands(services: Services): vscode.Disposable {
  const { server, graphs } = services;
  const register = (name: string, run: (argument: never) => unknown) =>
    vscode.commands.registerCommand(`graphlens.${name}`, (argument: never) => reporting(() => run(argument)));

  return vscode.Disposable.from(
    ...Object.entries(modelCommands).map(([name, command]) =>
      register(name, async (argument) => command(services, await chooseModel(services, argument))),
    ),
    register("applyPreview", (uri?: vscode.Uri) => applyPreview(services, uri)),
    register("quickFix", quickFix),
    register("writeFixedAs", (offer: { path: string }) => writeFixed(services, offer)),
    register("exportSvg", () => graphs.of(activeModel() ?? "")?.post({ type: "exportSvg" })),
    register("checkWorkspace", () => checkWorkspace(services)),
    register("clearWorkspaceProblems", () => clearWorkspaceProblems(services)),
    register("restart", () => server.restart()),
    register("showLog", () => server.log.show()),
    graphs.onEvent(({ graph, event }) => {
      if (event.type !== "fixFor") return;
      const fixFor = onSavedFile((_, model) => fixForTarget(services, model, event.target));
      void reporting(() => fixFor(services, graph.model));
    }),
    graphs.onEvent(
      ({ graph, event }) => event.type === "saveSvg" && reporting(() => saveSvg(graph.model, event.svg)),
    ),
  );
}
