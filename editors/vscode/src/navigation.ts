import * as vscode from "vscode";
import type { Target } from "../../view/src/contract.ts";
import { isServed, modelOf, unsavedDocument } from "./documents.ts";
import type { Graph, GraphEvent } from "./graph.ts";
import type { Graphs } from "./graphs.ts";
import { reporting } from "./notify.ts";
import type { Server } from "./server.ts";
import { settings } from "./settings.ts";
import { openSource } from "./source.ts";

/** A held arrow key should not lay the graph out at each line. */
const followDelayMs = 100;

function visibleTextOf(model: string): vscode.TextEditor | undefined {
  return vscode.window.visibleTextEditors.find(
    ({ document }) => isServed(document) && modelOf(document.uri) === model,
  );
}

/** Leads from a model's graph to its text and back, and keeps their selections in step. */
export class Navigation {
  readonly #server: Server;
  readonly #graphs: Graphs;
  #followTimer?: NodeJS.Timeout;

  constructor(context: vscode.ExtensionContext, server: Server, graphs: Graphs) {
    this.#server = server;
    this.#graphs = graphs;
    context.subscriptions.push(
      graphs.onEvent(({ graph, event }) => this.#followGraph(graph, event)),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor, kind }) => {
        // Without a kind, the cursor was moved by a change of the text.
        if (kind !== undefined && textEditor === vscode.window.activeTextEditor) this.#followText(textEditor);
      }),
      vscode.window.onDidChangeActiveTextEditor((editor) => {
        if (!editor) return;
        this.#uncover(editor);
        this.#followText(editor);
      }),
    );
  }

  async showText(model: string, target: Target = {}, preserveFocus = false): Promise<void> {
    const name = target.nodeId ?? target.value;
    const { uri, range } = await this.#server.request("graphlens/locate", { path: model, name });
    const { start, end } = range;
    // After showTextDocument, the document and its problems would outlive the tab by minutes.
    await vscode.commands.executeCommand("vscode.open", vscode.Uri.parse(uri), {
      viewColumn: visibleTextOf(model)?.viewColumn ?? this.#graphs.columnBeside(model),
      selection: name ? new vscode.Range(start.line, start.character, end.line, end.character) : undefined,
      preserveFocus,
    } satisfies vscode.TextDocumentShowOptions);
  }

  async showGraph(model: string): Promise<void> {
    const text = visibleTextOf(model);
    const graph = await this.#graphs.show(model, text && vscode.ViewColumn.Beside);
    if (text) await this.#selectCursor(text, graph);
  }

  /** Selects the target wherever the model can be seen, or else in its graph. */
  async reveal(model: string, target: Target): Promise<void> {
    const graph = this.#graphs.of(model);
    if (visibleTextOf(model)) {
      graph?.select(target);
      await this.showText(model, target, graph?.panel.active);
    } else {
      (await this.#graphs.show(model)).select(target);
    }
  }

  #followGraph({ model }: Graph, event: GraphEvent): void {
    if (event.type === "openText") {
      void reporting(() => this.showText(model, event.target));
    } else if (event.type === "openSource") {
      void reporting(() => openSource(model, event, this.#graphs.columnBeside(model)));
    } else if (event.type === "selected" && this.#isLinked(model) && visibleTextOf(model)) {
      this.showText(model, event.target, true).catch(this.#server.logFailure);
    }
  }

  #followText(editor: vscode.TextEditor): void {
    const model = isServed(editor.document) ? modelOf(editor.document.uri) : undefined;
    const graph = model !== undefined && this.#isLinked(model) && this.#graphs.of(model);
    if (!graph) return;
    clearTimeout(this.#followTimer);
    this.#followTimer = setTimeout(() => {
      this.#selectCursor(editor, graph).catch(this.#server.logFailure);
    }, followDelayMs);
  }

  /** The graph is of the saved file, where an edited buffer's node ids may mean other nodes. */
  #isLinked(model: string): boolean {
    return settings.linkSelections() && !unsavedDocument(model);
  }

  async #selectCursor({ document, selection }: vscode.TextEditor, graph: Graph): Promise<void> {
    const found = await this.#server.request("graphlens/nodeAt", {
      textDocument: { uri: document.uri.toString() },
      position: { line: selection.start.line, character: selection.start.character },
    });
    if (found?.nodeId) graph.select({ nodeId: found.nodeId });
    else if (found?.value) graph.select({ value: found.value });
  }

  /** A click in Problems previews the text on top of the graph. Side by side, both show the node. */
  #uncover({ document, viewColumn }: vscode.TextEditor): void {
    const graph = isServed(document) ? this.#graphs.of(modelOf(document.uri) ?? "") : undefined;
    const { all, activeTabGroup } = vscode.window.tabGroups;
    if (!graph || graph.panel.viewColumn !== viewColumn || !activeTabGroup.activeTab?.isPreview) return;
    const side = all.length > 1 && activeTabGroup === all.at(-1) ? "Previous" : "Next";
    void vscode.commands.executeCommand(`workbench.action.moveEditorTo${side}Group`);
  }
}
