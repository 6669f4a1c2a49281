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
  readonly #watchers = new Map<object, string[]>();
  readonly #statuses = new Map<string, Status>();

  constructor(context: vscode.ExtensionContext, server: Server) {
    this.#server = server;
    let hasRun = false;
    context.subscriptions.push(
      server.onDidCheck((status) => this.#note(status)),
      server.onDidSave((model) => this.#changed.fire(model)),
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
    return this.#server.request("graphlens/openModel", { path: model, ifModel: true }, token);
  }

  /** Reports the saves of these models, in place of those that it named before, but lists no problems of theirs. */
  watch(watcher: object, models: string[]): void {
    const before = this.#watched();
    if (models.length > 0) this.#watchers.set(watcher, models);
    else this.#watchers.delete(watcher);
    const now = this.#watched();
    for (const model of now) if (!before.has(model)) this.#subscribe(model);
    for (const path of before) {
      if (!now.has(path)) this.#server.request("model/unsubscribe", { path }).catch(this.#server.logFailure);
    }
  }

  release(holder: object): void {
    for (const [model, holders] of this.#holders) {
      holders.delete(holder);
      if (holders.size > 0) continue;
      this.#holders.delete(model);
      this.#server.request("graphlens/closeModel", { path: model }).catch(this.#server.logFailure);
    }
  }

  #watched(): Set<string> {
    return new Set([...this.#watchers.values()].flat());
  }

  #subscribe(path: string): void {
    this.#server.request("model/subscribe", { path, limit: 0 }).catch(this.#server.logFailure);
  }

  #note(status: Status): void {
    const before = this.#statuses.get(status.path);
    this.#statuses.set(status.path, status);
    const stateOf = (each?: Status) => JSON.stringify([each?.revision, each?.ignoredSettings]);
    const isSame = status.revision !== null && stateOf(status) === stateOf(before);
    if (before && !isSame && !unsavedDocument(status.path)) this.#changed.fire(status.path);
  }

  #reopen(): void {
    for (const model of this.#watched()) this.#subscribe(model);
    for (const model of this.#holders.keys()) {
      this.#server
        .request("graphlens/openModel", { path: model, ifModel: true })
        .catch(this.#server.logFailure);
      this.#changed.fire(model);
    }
  }
}
