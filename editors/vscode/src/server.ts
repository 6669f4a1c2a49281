import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { CloseAction, ErrorAction, LanguageClient, WorkDoneProgress } from "vscode-languageclient/node";
import { documentSelector } from "./documents.ts";
import { complain } from "./notify.ts";
import type { Methods, Status } from "./requests.ts";
import { checkSettings, onSettingsChange, settings } from "./settings.ts";
import { withLocalSources } from "./source.ts";
import { messageOf } from "./wording.ts";

export type ServerState = "idle" | "starting" | "running" | "failed";

/** A model that brings the daemon down would do so again after each start. */
const failureLimit = { count: 5, withinMs: 60_000 };
const restartDelayMs = 500;

/** Logs its failures without announcing each: the status item shows them, and `Server` says when it gives up. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

/** The connection to the daemon, through `graphlens lsp`. It starts with the first request, and again if it ends. */
export class Server {
  readonly log = vscode.window.createOutputChannel("graphlens", { log: true });
  state: ServerState = "idle";

  readonly #stateChanged = new vscode.EventEmitter<ServerState>();
  readonly onDidChangeState = this.#stateChanged.event;
  readonly #checked = new vscode.EventEmitter<Status>();
  readonly onDidCheck = this.#checked.event;
  readonly #saved = new vscode.EventEmitter<string>();
  /** A model that `model/subscribe` has named was saved. */
  readonly onDidSave = this.#saved.event;
  readonly #summarised = new vscode.EventEmitter<{ model: string; isFaulty: boolean }>();
  /** Whether a binary model now has errors or warnings listed. */
  readonly onDidSummarise = this.#summarised.event;
  readonly #configured = new vscode.EventEmitter<void>();
  /** The settings have changed, or a `graphlens.toml` or a target's file may have. */
  readonly onDidConfigure = this.#configured.event;

  readonly #context: vscode.ExtensionContext;
  #connection?: Promise<LanguageClient>;
  #failures: number[] = [];

  constructor(context: vscode.ExtensionContext) {
    this.#context = context;
    const configure = () => this.#configure().catch(this.logFailure);
    const files = vscode.workspace.createFileSystemWatcher("**/*.toml");
    context.subscriptions.push(
      this.log,
      files,
      ...[files.onDidCreate, files.onDidChange, files.onDidDelete].map((event) => event(configure)),
      onSettingsChange(["path", "socket"], () => this.state !== "idle" && this.restart()),
      onSettingsChange(checkSettings, configure),
    );
  }

  /** For work that the user did not ask for. */
  readonly logFailure = (error: unknown): void => this.log.warn(messageOf(error));

  async request<Method extends keyof Methods>(
    method: Method,
    params: Methods[Method]["params"],
    token?: vscode.CancellationToken,
  ): Promise<Methods[Method]["result"]> {
    const client = await this.#connect();
    return token ? client.sendRequest(method, params, token) : client.sendRequest(method, params);
  }

  /** As `request`, and tells how far it has come. */
  async requestWithProgress<Method extends keyof Methods>(
    method: Method,
    params: Methods[Method]["params"],
    token: vscode.CancellationToken,
    report: (message: string) => void,
  ): Promise<Methods[Method]["result"]> {
    const workDoneToken = randomUUID();
    const listener = (await this.#connect()).onProgress(WorkDoneProgress.type, workDoneToken, (progress) => {
      if ("percentage" in progress) report(`${progress.percentage ?? 0}%`);
    });
    try {
      return await this.request(method, { ...params, workDoneToken }, token);
    } finally {
      listener.dispose();
    }
  }

  start(): void {
    this.#connect().catch(this.logFailure);
  }

  restart(): void {
    this.#failures = [];
    this.#connection = this.stop().then(() => this.#launch());
    this.start();
  }

  /** Ends the connection. The daemon is shared, and ends by itself once it is idle. */
  async stop(): Promise<void> {
    await this.#connection?.then((client) => client.dispose()).catch(this.logFailure);
  }

  #connect(): Promise<LanguageClient> {
    return (this.#connection ??= this.#launch());
  }

  async #launch(): Promise<LanguageClient> {
    this.#setState("starting");
    let isRunning = false;
    const client = this.#createClient(() => {
      if (!isRunning) return;
      this.#connection = this.#recover("the daemon keeps ending");
      this.start();
    });
    try {
      await client.start();
    } catch (error) {
      this.logFailure(error);
      return this.#recover(`${settings.program(this.#context)} does not start`);
    }
    isRunning = true;
    this.#setState("running");
    return client;
  }

  async #recover(cause: string): Promise<LanguageClient> {
    const now = Date.now();
    this.#failures = [...this.#failures.filter((time) => now - time < failureLimit.withinMs), now];
    if (this.#failures.length >= failureLimit.count) {
      this.#setState("failed");
      complain(`graphlens has stopped: ${cause}.`, {
        Restart: () => this.restart(),
        "Show Log": () => this.log.show(),
      });
      throw new Error(`${cause}. Run "graphlens: Restart Server" to try again.`);
    }
    this.#setState("starting");
    await sleep(restartDelayMs);
    return this.#launch();
  }

  #createClient(onClose: () => void): LanguageClient {
    const socket = settings.socket();
    const showProblems = withLocalSources(this.logFailure);
    const client = new QuietClient(
      "graphlens",
      {
        command: settings.program(this.#context),
        args: ["lsp"],
        options: { env: socket ? { ...process.env, GRAPHLENS_SOCKET: socket } : process.env },
      },
      {
        documentSelector,
        outputChannel: this.log,
        initializationOptions: () => settings.check(),
        initializationFailedHandler: () => false,
        errorHandler: {
          error: () => ({ action: ErrorAction.Continue }),
          closed: () => {
            onClose();
            return { action: CloseAction.DoNotRestart, message: "The connection to the daemon has ended." };
          },
        },
        middleware: {
          handleDiagnostics: (uri, problems, show) => {
            // VS Code would count the summary as a problem of its own.
            const faults = problems.filter(({ code }) => code !== "summary");
            if (uri.scheme === "file")
              this.#summarised.fire({ model: uri.fsPath, isFaulty: faults.length < problems.length });
            showProblems(uri, faults, show);
          },
          // The server's one command writes a model, so the user first says where.
          executeCommand: (_, [fix]) => vscode.commands.executeCommand("graphlens.writeFixedAs", fix),
        },
      },
    );
    client.onNotification("graphlens/didCheck", (status: Status) => this.#checked.fire(status));
    for (const method of ["model/didChange", "model/didFail"])
      client.onNotification(method, ({ path }: { path: string }) => this.#saved.fire(path));
    return client;
  }

  /** The server checks every open model again. */
  async #configure(): Promise<void> {
    const client = await this.#connection;
    await client?.sendNotification("workspace/didChangeConfiguration", {
      settings: { graphlens: settings.check() },
    });
    this.#configured.fire();
  }

  #setState(state: ServerState): void {
    this.state = state;
    this.#stateChanged.fire(state);
  }
}
