import * as path from "node:path";
import * as vscode from "vscode";
import type { Comparison } from "../../view/src/contract.ts";
import { allTabs, comparisonScheme, modelOf } from "./documents.ts";
import type { Graphs } from "./graphs.ts";
import type { Models } from "./models.ts";
import type { Texts } from "./requests.ts";
import type { Server } from "./server.ts";

type Side = "before" | "after" | "preview";

/** The URI says all that is needed to make its text. */
function sideUri(model: string, side: Side, comparison: Comparison): vscode.Uri {
  const query = JSON.stringify(comparison);
  return vscode.Uri.from({ scheme: comparisonScheme, path: `${model}.${side}.graph`, query });
}

export function comparisonOf(uri: vscode.Uri | undefined): Comparison | undefined {
  return uri?.scheme === comparisonScheme ? (JSON.parse(uri.query) as Comparison) : undefined;
}

function oldPathOf(uri: vscode.Uri | undefined): string | undefined {
  const comparison = comparisonOf(uri);
  return comparison && "oldPath" in comparison ? comparison.oldPath : undefined;
}

function comparedUri({ input }: vscode.Tab): vscode.Uri | undefined {
  const isOurs = input instanceof vscode.TabInputTextDiff && input.modified.scheme === comparisonScheme;
  return isOurs ? input.modified : undefined;
}

function comparedModel(tab: vscode.Tab): string | undefined {
  const uri = comparedUri(tab);
  return uri && modelOf(uri);
}

const tabsOf = (model: string) => allTabs().filter((tab) => comparedModel(tab) === model);

function titleOf(model: string, comparison: Comparison): string {
  const name = path.basename(model);
  if ("passes" in comparison) return `${name} ↔ ${comparison.passes.join(", ")}`;
  return `${"oldPath" in comparison ? path.basename(comparison.oldPath) : "The save before"} ↔ ${name}`;
}

/** Shows a comparison twice: in the diff editor, and coloured in the graph. Closing one ends the other. */
export class Comparisons {
  readonly #server: Server;
  readonly #graphs: Graphs;
  /** The two sides ask at about the same time, and share the answer. */
  readonly #pending = new Map<string, Promise<Texts>>();

  constructor(context: vscode.ExtensionContext, server: Server, models: Models, graphs: Graphs) {
    this.#server = server;
    this.#graphs = graphs;
    const changed = new vscode.EventEmitter<vscode.Uri>();
    context.subscriptions.push(
      vscode.workspace.registerTextDocumentContentProvider(comparisonScheme, {
        onDidChange: changed.event,
        provideTextDocumentContent: (uri) => this.#textOf(uri),
      }),
      models.onDidChange((model) => {
        this.#pending.clear();
        for (const { uri } of vscode.workspace.textDocuments) {
          if (uri.scheme === comparisonScheme && [modelOf(uri), oldPathOf(uri)].includes(model))
            changed.fire(uri);
        }
      }),
      graphs.onEvent(({ graph, event }) => event.type === "comparisonClosed" && this.close(graph.model)),
      vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
        models.watch(
          this,
          allTabs().flatMap((tab) => oldPathOf(comparedUri(tab)) ?? []),
        );
        for (const model of closed.map(comparedModel)) {
          if (model && tabsOf(model).length === 0) graphs.of(model)?.compare();
        }
      }),
    );
  }

  async show(model: string, comparison: Comparison): Promise<void> {
    const graph = await this.#graphs.show(model);
    await this.close(model);
    await vscode.commands.executeCommand(
      "vscode.diff",
      sideUri(model, "before", comparison),
      sideUri(model, "passes" in comparison ? "preview" : "after", comparison),
      titleOf(model, comparison),
      { viewColumn: this.#graphs.columnBeside(model), preview: false },
    );
    graph.compare(comparison);
  }

  async close(model: string): Promise<void> {
    await vscode.window.tabGroups.close(tabsOf(model));
  }

  async #textOf(uri: vscode.Uri): Promise<string> {
    const model = modelOf(uri) ?? "";
    const key = model + uri.query;
    const texts = this.#pending.get(key) ?? this.#fetch(model, comparisonOf(uri) ?? { previous: true });
    this.#pending.set(key, texts);
    const { before, after, abridged } = await texts.finally(() => this.#pending.delete(key));
    const note = abridged ? "# Only the changed lines of this long model are shown.\n" : "";
    return note + (uri.path.endsWith(".before.graph") ? before : after);
  }

  #fetch(model: string, comparison: Comparison): Promise<Texts> {
    const params =
      "oldPath" in comparison
        ? { path: comparison.oldPath, newPath: model }
        : { path: model, passes: "passes" in comparison ? comparison.passes : undefined };
    return this.#server.request("graphlens/compare", params);
  }
}
