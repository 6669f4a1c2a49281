import * as vscode from "vscode";
import { graphViewType } from "./documents.ts";
import { Graph, type GraphEvent } from "./graph.ts";
import type { Models } from "./models.ts";
import { loadGraphView, loadMessage } from "./page.ts";
import type { Server } from "./server.ts";
import { copyVersion, rankOnDisk, type Version } from "./versions.ts";
import { messageOf } from "./wording.ts";

interface Shown {
  graph: Graph;
  /** The file that it is a version of. */
  file: string;
  rank: number;
  /** Whether it is a side of VS Code's diff editor. */
  isSide: boolean;
}

/** The editor that shows a model as its graph. */
export class Graphs {
  readonly #happened = new vscode.EventEmitter<{ graph: Graph; event: GraphEvent }>();
  readonly onEvent = this.#happened.event;

  /** In the order in which they were opened. */
  #open: Shown[] = [];

  constructor(context: vscode.ExtensionContext, server: Server, models: Models) {
    const add = (uri: vscode.Uri, panel: vscode.WebviewPanel, version?: Version) => {
      const graph: Graph = new Graph(
        version?.copy ?? uri.fsPath,
        panel,
        { server, models, isCopy: Boolean(version) },
        (event) => this.#happened.fire({ graph, event }),
      );
      this.#open.push({ graph, file: uri.fsPath, rank: version?.rank ?? rankOnDisk, isSide: false });
      panel.onDidChangeViewState(() => this.#pairSides());
      panel.onDidDispose(() => (this.#open = this.#open.filter((each) => each.graph !== graph)));
      loadGraphView(panel.webview, context.extensionUri);
      this.#pairSides();
    };
    // One at a time, since the order tells the sides of a diff between two commits apart.
    let copying: Promise<unknown> = Promise.resolve();
    const provider: vscode.CustomReadonlyEditorProvider<
      vscode.CustomDocument & { version?: Version; failure?: string }
    > = {
      openCustomDocument: async (uri) => {
        // The daemon reads the file.
        if (uri.scheme === "file") return { uri, dispose: () => undefined };
        try {
          const copied = copying.then(() => copyVersion(uri));
          copying = Promise.allSettled([copied]);
          const version = await copied;
          return { uri, version, dispose: () => void version.dispose().catch(server.logFailure) };
        } catch (error) {
          return { uri, failure: messageOf(error), dispose: () => undefined };
        }
      },
      resolveCustomEditor: ({ uri, version, failure }, panel) => {
        if (failure) loadMessage(panel.webview, `This version cannot be drawn: ${failure}.`);
        else add(uri, panel, version);
      },
    };
    context.subscriptions.push(
      vscode.window.registerCustomEditorProvider(graphViewType, provider, {
        webviewOptions: { retainContextWhenHidden: true },
      }),
    );
  }

  /** The one in a tab of its own, if there are several. */
  of(model: string): Graph | undefined {
    const all = this.#open.filter(({ graph }) => graph.model === model);
    return (all.find(({ isSide }) => !isSide) ?? all[0])?.graph;
  }

  /**
   * VS Code does not say that an editor is a side of a diff, as Source Control opens. But only then can two be
   * visible in one column.
   */
  #pairSides(): void {
    const visible = this.#open.filter(({ graph }) => graph.panel.visible);
    for (const shown of visible) {
      const { graph, file } = shown;
      const sides = visible
        .filter((each) => each.file === file && each.graph.panel.viewColumn === graph.panel.viewColumn)
        .sort((a, b) => a.rank - b.rank);
      shown.isSide = sides.length > 1;
      graph.setOtherSide(
        sides[0] === shown || sides[0]?.rank === rankOnDisk ? undefined : sides[0]?.graph.model,
      );
    }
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
