import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { test as base, expect, type Locator, type Page } from "@playwright/test";

const build = join(import.meta.dirname, "../../../build");
const program = join(process.env.GRAPHLENS_BIN ?? join(build, "bin"), "graphlens");

/** A model in ONNX's text syntax, from `x` to `y`. */
export function model(nodes: string[], weights = ""): string {
  const signature = `net (float[batch, 4] x) => (float[batch, 4] y) ${weights && `<${weights}>`}`;
  return ['<ir_version: 10, opset_import: ["": 18]>', signature, "{", ...nodes, "}"].join("\n");
}

/** Layers of two scopes each, with five nodes in a scope. */
export function layers(count: number): string {
  const last = 10 * count - 1;
  return model(
    Array.from({ length: last + 1 }, (_, at) => {
      const name = `/layers.${Math.floor(at / 10)}/${at % 10 < 5 ? "attention" : "mlp"}/op${at}`;
      return `["${name}"] ${at === last ? "y" : `v${at}`} = Relu(${at === 0 ? "x" : `v${at - 1}`})`;
    }),
  );
}

/** The real CLI and a daemon of its own, with a browser. */
export class Viewer {
  readonly folder = mkdtempSync(join(tmpdir(), "graphlens-"));
  readonly path = join(this.folder, "net.onnxtxt");
  readonly page: Page;
  readonly #env = { ...process.env, GRAPHLENS_SOCKET: join(this.folder, "daemon.sock") };
  #server: ChildProcess | undefined;

  constructor(page: Page) {
    this.page = page;
  }

  save(text: string): void {
    writeFileSync(this.path, text);
  }

  /** Gives the live page's address. */
  async serve(path: string, ...flags: string[]): Promise<string> {
    const server = spawn(program, ["view", path, "--no-browser", ...flags], { env: this.#env });
    this.#server = server;
    const [url] = (await once(createInterface(server.stdout), "line")) as [string];
    return url;
  }

  /** Gives the file's address. */
  write(text: string, extension: string, ...flags: string[]): string {
    this.save(text);
    const output = join(this.folder, `net.${extension}`);
    execFileSync(program, ["view", this.path, "-o", output, ...flags], { env: this.#env });
    return pathToFileURL(output).href;
  }

  async open(kind: "live" | "file", text: string, ...flags: string[]): Promise<void> {
    if (kind === "live") this.save(text);
    await this.page.goto(
      kind === "live" ? await this.serve(this.path, ...flags) : this.write(text, "html", ...flags),
    );
    await expect(this.page.locator("body")).toHaveAttribute("data-state", "drawn");
  }

  /** By a text that is written on it. */
  box(text: string): Locator {
    return this.page
      .locator("[data-id]")
      .filter({ has: this.page.locator("text").getByText(text, { exact: true }) });
  }

  async stopServer(): Promise<void> {
    const server = this.#server;
    this.#server = undefined;
    if (server?.exitCode === null && server.kill()) await once(server, "exit");
  }

  async close(): Promise<void> {
    await this.stopServer();
    execFileSync(program, ["daemon", "stop"], { env: this.#env });
    rmSync(this.folder, { recursive: true });
  }
}

export const test = base.extend<{ viewer: Viewer }>({
  /** A test also fails on any exception in the page, and on any breach of its policy. */
  viewer: async ({ page }, use) => {
    const complaints: string[] = [];
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) complaints.push(message.text());
    });
    const viewer = new Viewer(page);
    await use(viewer);
    await viewer.close();
    expect(complaints).toEqual([]);
  },
});
