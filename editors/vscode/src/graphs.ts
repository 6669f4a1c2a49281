import * as vscode from "vscode";
import { graphViewType } from "./documents.ts";
import { Graph, type GraphEvent } from "./graph.ts";
import type { Models } from "./models.ts";
import { loadGraphView, loadNotOnDisk } from "./page.ts";
import type { Server } from "./server.ts";

/** The editor that shows a model as its graph. VS Code opens at most one for a file. */
export class Graphs {
  readonly #happened = new vscode.EventEmitter<{ graph: Graph; event: GraphEvent }>();
  readonly onEvent = this.#happened.event;

  readonly #open = new Map<string, Graph>();

  constructor(context: vscode.ExtensionContext, server: Server, models: Models) {
    const provider: vscode.CustomReadonlyEditorProvider = {
      // The daemon reads the file.
      openCustomDocument: (uri) => ({ uri, dispose: () => undefined }),
      resolveCustomEditor: ({ uri }, panel) => {
        if (uri.scheme !== "file") return loadNotOnDisk(panel.webview);
        const model = uri.fsPath;
        const graph = new Graph(model, panel, { server, models }, (event) =>
          this.#happened.fire({ graph, event }),
        );
        this.#open.set(model, graph);
        panel.onDidDispose(() => this.of(model) === graph && this.#open.delete(model));
        loadGraphView(panel.webview, context.extensionUri);
      },
    };
    context.subscriptions.push(
      vscode.window.registerCustomEditorProvider(graphViewType, provider, {
        webviewOptions: { retainContextWhenHidden: true },
      }),
    );
  }

  of(model: string): Graph | undefined {
    return this.#open.get(model);
  }

  /** Shows the graph where it is, or else opens it in that column. */
  async show(model: string, column = vscode.ViewColumn.Active): Promise<Graph> {
    const viewColumn = this.of(model)?.panel.viewColumn ?? column;
    await vscode.commands.executeCommand("vscode.openWith", vscode.Uri.file(model), graphViewType, {
      viewColumn,
      preview: false,
    });
    const graph = this.of(model);
    if (!graph) throw new Error(`the graph of ${model} did not open`);
    return graph;
  }

  /** The column for a model's text, so that it does not cover the graph. */
  columnBeside(model: string): vscode.ViewColumn {
    const own = this.of(model)?.panel.viewColumn;
    if (own === undefined) return vscode.ViewColumn.Active;
    const other = vscode.window.tabGroups.all.find(({ viewColumn }) => viewColumn !== own);
    return other?.viewColumn ?? vscode.ViewColumn.Two;
  }
}
