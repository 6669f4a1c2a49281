import * as path from "node:path";
import * as vscode from "vscode";
import { ErrorCodes, ResponseError } from "vscode-languageclient";
import {
  type Comparison,
  type Failure,
  type HostMessage,
  relayedMethods,
  type Target,
  type ViewMessage,
} from "../../view/src/contract.ts";
import type { Models } from "./models.ts";
import type { Server } from "./server.ts";
import { modelParams } from "./settings.ts";
import { messageOf } from "./wording.ts";

type Request = Extract<ViewMessage, { type: "request" }>;

/** What the user did in a graph. */
export type GraphEvent = Exclude<ViewMessage, { type: "ready" | "request" | "cancel" }>;

function failureOf(error: unknown): Failure {
  if (!(error instanceof ResponseError)) return { code: ErrorCodes.InternalError, message: messageOf(error) };
  return { code: error.code, message: error.message, data: error.data };
}

/** The host of one graph view: it relays the view's requests, and holds what it must be told when it loads. */
export class Graph {
  readonly model: string;
  readonly panel: vscode.WebviewPanel;
  selection?: Target;

  readonly #server: Server;
  readonly #running = new Map<number, vscode.CancellationTokenSource>();
  #comparison?: Comparison;
  #isOpen = false;

  constructor(
    model: string,
    panel: vscode.WebviewPanel,
    { server, models }: { server: Server; models: Models },
    onEvent: (event: GraphEvent) => void,
  ) {
    this.model = model;
    this.panel = panel;
    this.#server = server;
    const listeners = vscode.Disposable.from(
      panel.webview.onDidReceiveMessage((message: ViewMessage) => this.#receive(message, onEvent)),
      models.onDidChange((changed) => changed === model && this.post({ type: "refresh" })),
    );
    panel.onDidDispose(() => {
      this.#isOpen = false;
      listeners.dispose();
      for (const request of this.#running.values()) request.cancel();
      models.release(this);
    });
    models.hold(model, this).catch(server.logFailure);
  }

  select(target: Target): void {
    this.selection = target;
    this.post({ type: "select", target });
  }

  compare(comparison?: Comparison): void {
    this.#comparison = comparison;
    this.post({ type: "compare", comparison: comparison ?? null });
  }

  post(message: HostMessage): void {
    if (this.#isOpen) void this.panel.webview.postMessage(message);
  }

  #receive(message: ViewMessage, onEvent: (event: GraphEvent) => void): void {
    switch (message.type) {
      case "ready":
        this.#isOpen = true;
        this.post({
          type: "open",
          title: path.basename(this.model),
          offers: ["openText", "openSource"],
          select: this.selection,
          comparison: this.#comparison,
        });
        return;
      case "request":
        void this.#relay(message);
        return;
      case "cancel":
        this.#running.get(message.id)?.cancel();
        return;
      case "selected":
        this.selection = message.target;
        break;
      case "comparisonClosed":
        this.#comparison = undefined;
        break;
    }
    onEvent(message);
  }

  async #relay({ id, method, params }: Request): Promise<void> {
    const cancellation = new vscode.CancellationTokenSource();
    this.#running.set(id, cancellation);
    try {
      if (!relayedMethods.includes(method)) throw new Error(`the graph view may not call ${method}`);
      const all = { ...params, ...modelParams(this.model) };
      const result = await this.#server.request(method, all, cancellation.token);
      this.post({ type: "response", id, result });
    } catch (error) {
      this.post({ type: "response", id, error: failureOf(error) });
    } finally {
      this.#running.delete(id);
    }
  }
}
