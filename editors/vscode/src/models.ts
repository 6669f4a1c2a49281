import * as vscode from "vscode";
import { unsavedDocument } from "./documents.ts";
import type { Status } from "./requests.ts";
import type { Server } from "./server.ts";

/** The models whose problems are shown though they may have no open document, and what is known of each model. */
export class Models {
  readonly #changed = new vscode.EventEmitter<string>();
  /** What the daemon says of the model at this path may have changed. */
  readonly onDidChange = this.#changed.event;

  readonly #server: Server;
  readonly #holders = new Map<string, Set<object>>();
  readonly #statuses = new Map<string, Status>();

  constructor(context: vscode.ExtensionContext, server: Server) {
    this.#server = server;
    let hasRun = false;
    context.subscriptions.push(
      server.onDidCheck((status) => this.#note(status)),
      server.onDidChangeState((state) => {
        this.#statuses.clear();
        if (state === "running" && hasRun) this.#reopen();
        hasRun ||= state !== "starting";
      }),
      server.onDidConfigure(() => {
        for (const model of this.#statuses.keys()) this.#changed.fire(model);
      }),
      vscode.workspace.onDidSaveTextDocument(({ uri }) => this.#changed.fire(uri.fsPath)),
    );
  }

  statusOf(model: string): Status | undefined {
    return this.#statuses.get(model);
  }

  /** Keeps the model's problems listed and up to date, until each holder has released it. */
  async hold(model: string, holder: object, token?: vscode.CancellationToken): Promise<Status> {
    this.#holders.set(model, (this.#holders.get(model) ?? new Set()).add(holder));
    return this.#server.request("graphlens/openModel", { path: model }, token);
  }

  release(holder: object): void {
    for (const [model, holders] of this.#holders) {
      holders.delete(holder);
      if (holders.size > 0) continue;
      this.#holders.delete(model);
      this.#server.request("graphlens/closeModel", { path: model }).catch(this.#server.logFailure);
    }
  }

  #note(status: Status): void {
    const before = this.#statuses.get(status.path);
    this.#statuses.set(status.path, status);
    const isSame = status.revision !== null && status.revision === before?.revision;
    if (before && !isSame && !unsavedDocument(status.path)) this.#changed.fire(status.path);
  }

  #reopen(): void {
    for (const model of this.#holders.keys()) {
      this.#server.request("graphlens/openModel", { path: model }).catch(this.#server.logFailure);
      this.#changed.fire(model);
    }
  }
}
