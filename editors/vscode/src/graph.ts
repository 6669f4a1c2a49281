import * as path from "node:path";
import * as vscode from "vscode";
import { ErrorCodes, ResponseError } from "vscode-languageclient";
import {
  type Answer,
  type Comparison,
  type Failure,
  type HostMessage,
  noModel,
  type Question,
  relayedMethods,
  type Target,
  type ViewMessage,
  withChange,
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
  readonly #models: Models;
  /** Settles once the model has a status. */
  readonly #checked: Promise<unknown>;
  readonly #running = new Map<number, vscode.CancellationTokenSource>();
  #comparison?: Comparison;
  #otherSide?: string;
  #question: Question = {};
  /** For a page that has not loaded yet. */
  #topic?: Answer;
  #isOpen = false;

  constructor(
    model: string,
    panel: vscode.WebviewPanel,
    { server, models, isCopy }: { server: Server; models: Models; isCopy: boolean },
    onEvent: (event: GraphEvent) => void,
  ) {
    this.model = model;
    this.panel = panel;
    this.#server = server;
    this.#models = models;
    const listeners = vscode.Disposable.from(
      panel.webview.onDidReceiveMessage((message: ViewMessage) => this.#receive(message, onEvent)),
      models.onDidChange(
        (changed) => [model, ...this.#others].includes(changed) && this.post({ type: "refresh" }),
      ),
    );
    panel.onDidDispose(() => {
      this.#isOpen = false;
      listeners.dispose();
      for (const request of this.#running.values()) request.cancel();
      models.release(this);
      models.watch(this, []);
    });
    // The problems of an earlier version are not the workspace's.
    this.#checked = isCopy ? Promise.resolve() : models.hold(model, this).catch(server.logFailure);
  }

  /** What a request must carry to be answered as the view's own are. */
  paramsWith(question: Question = {}) {
    const ignored = this.#models.statusOf(this.model)?.ignoredSettings ?? {};
    const { target, weights, defaultInputShapes } = modelParams(this.model);
    return {
      target: ignored.target ? undefined : target,
      weights: ignored.weights ? undefined : weights,
      defaultInputShapes: ignored.inputShapes ? undefined : defaultInputShapes,
      ...withChange(this.#question, question),
      path: this.model,
    };
  }

  /** The models that it is compared with. */
  get #others(): string[] {
    const oldPath = this.#comparison && "oldPath" in this.#comparison ? this.#comparison.oldPath : undefined;
    return [oldPath, this.#question.referencePath].filter((other) => other !== undefined);
  }

  ask(question: Question, topic: Answer): void {
    this.#question = withChange(this.#question, question);
    if (!this.#isOpen) this.#topic = topic;
    this.post({ type: "ask", question, topic });
  }

  /** The earlier version that VS Code shows beside it, if any. */
  setOtherSide(oldPath: string | undefined): void {
    if (oldPath === this.#otherSide) return;
    this.#otherSide = oldPath;
    this.compare(oldPath === undefined ? undefined : { oldPath });
  }

  select(target: Target): void {
    this.selection = target;
    this.post({ type: "select", target });
  }

  compare(comparison?: Comparison): void {
    this.#comparison = comparison;
    this.#models.watch(this, this.#others);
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
          offers: ["openText", "openSource", "fixFor"],
          select: this.selection,
          comparison: this.#comparison,
          question: this.#question,
          topic: this.#topic,
        });
        this.#topic = undefined;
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
      case "asked":
        this.#question = message.question;
        this.#models.watch(this, this.#others);
        break;
      case "comparisonClosed":
        this.#comparison = undefined;
        this.#models.watch(this, this.#others);
        break;
    }
    onEvent(message);
  }

  async #relay({ id, method, params }: Request): Promise<void> {
    const cancellation = new vscode.CancellationTokenSource();
    this.#running.set(id, cancellation);
    try {
      if (!relayedMethods.includes(method)) throw new Error(`the graph view may not call ${method}`);
      await this.#checked;
      if (this.#models.statusOf(this.model)?.noModel === "foreign")
        throw new ResponseError(
          noModel,
          `${path.basename(this.model)} holds no model, so there is no graph to draw.`,
        );
      const all = { ...this.paramsWith(), ...params, path: this.model };
      const result = await this.#server.request(method, all, cancellation.token);
      this.post({ type: "response", id, result });
    } catch (error) {
      this.post({ type: "response", id, error: failureOf(error) });
    } finally {
      this.#running.delete(id);
    }
  }
}
