import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { createInterface } from "node:readline";
import { packaged, tool } from "../../testing/packages.ts";

const quietSettings = {
  "chat.disableAIFeatures": true,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "workbench.quickOpen.closeOnFocusLost": false,
  "remote.autoForwardPorts": false,
  "security.workspace.trust.banner": "never",
  "security.workspace.trust.startupPrompt": "never",
  "workbench.reduceMotion": "on",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

/** VS Code as a server on loopback, with the packaged extension, a workspace and a daemon of its own. */
export class CodeServer {
  readonly #folder = fs.mkdtempSync(path.join(tmpdir(), "graphlens-"));
  readonly workspace = this.file("my modèls");
  readonly #env = {
    // The launcher takes Node from the path.
    PATH: `${path.dirname(tool("GRAPHLENS_CODE_SERVER"))}:/usr/bin:/bin`,
    HOME: this.#folder,
    EXTENSIONS_GALLERY: "{}",
    GRAPHLENS_SOCKET: this.file("socket"),
    GRAPHLENS_IDLE_SECONDS: "30",
  };
  readonly #folders = ["--user-data-dir", this.file("data"), "--extensions-dir", this.file("extensions")];
  #stop?: () => Promise<unknown>;

  /** A path outside the workspace. */
  file(name: string): string {
    return path.join(this.#folder, name);
  }

  /** The program within the installed extension. */
  get program(): string {
    return this.file(fs.globSync("extensions/*/bin/graphlens", { cwd: this.#folder }).join());
  }

  get extensionHostLog(): string {
    const logs = fs.globSync("data/logs/*/exthost*/remoteexthost.log", { cwd: this.#folder });
    return logs.map((log) => fs.readFileSync(this.file(log), "utf8")).join("");
  }

  graphlens(...args: string[]): string {
    return execFileSync(this.program, args, { cwd: this.workspace, env: this.#env, encoding: "utf8" });
  }

  configure(settings: object): void {
    fs.mkdirSync(this.file("data/User"), { recursive: true });
    fs.writeFileSync(this.file("data/User/settings.json"), JSON.stringify({ ...quietSettings, ...settings }));
  }

  /** Gives the workspace's address. */
  async start(flags: string[] = []): Promise<string> {
    const launcher = tool("GRAPHLENS_CODE_SERVER");
    fs.mkdirSync(this.workspace, { recursive: true });
    execFileSync(launcher, [...this.#folders, "--install-extension", packaged(".vsix")], { env: this.#env });
    const disabled = ["telemetry", "update-check", "proxy", "getting-started-override"];
    const options = [
      "--bind-addr",
      "127.0.0.1:0",
      "--auth",
      "none",
      ...disabled.map((name) => `--disable-${name}`),
    ];
    const server = spawn(launcher, [...this.#folders, ...options, ...flags], {
      env: this.#env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    const ended = once(server, "exit");
    // It is several processes, in a group of their own.
    this.#stop = async () => {
      if (server.pid && server.exitCode === null) process.kill(-server.pid, "SIGKILL");
      await ended;
    };
    for await (const line of createInterface(server.stdout)) {
      const address = /listening on (http:\S+)/.exec(line)?.[1];
      if (!address) continue;
      server.stdout.resume();
      return `${address}?folder=${encodeURIComponent(this.workspace)}`;
    }
    throw new Error("code-server ended before it listened");
  }

  async dispose(): Promise<void> {
    await this.#stop?.();
    if (fs.existsSync(this.#env.GRAPHLENS_SOCKET)) this.graphlens("daemon", "stop");
    fs.rmSync(this.#folder, { recursive: true, maxRetries: 5 });
  }
}
