import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { type Browser, expect, type FrameLocator, type Locator, type Page } from "@playwright/test";
import { tool } from "../../testing/packages.ts";
import { CodeServer } from "./code-server.ts";

/** The models that export.py makes. */
export type Sample = "whole" | "broken" | "tanh" | "unsorted" | "marked-up";

/** A VS Code window, and what a user does with it. */
export class Workbench {
  readonly page: Page;
  readonly server: CodeServer;
  #isTrusted = false;

  private constructor(page: Page, server: CodeServer) {
    this.page = page;
    this.server = server;
  }

  static async use(
    browser: Browser,
    { settings = {}, flags }: { settings?: object; flags?: string[] },
    work: (workbench: Workbench) => Promise<void>,
  ): Promise<void> {
    const server = new CodeServer();
    const page = await browser.newPage({ viewport: { width: 1600, height: 900 } });
    try {
      server.configure(settings);
      // VS Code may miss a settings file whose folder is new.
      fs.mkdirSync(path.join(server.workspace, ".vscode"), { recursive: true });
      await page.goto(await server.start(flags), { timeout: 120_000 });
      const script = path.join(server.workspace, "export.py");
      fs.copyFileSync(path.join(import.meta.dirname, "export.py"), script);
      execFileSync(tool("GRAPHLENS_PYTHON"), [script, server.file(".")]);
      await expect(page.getByRole("treeitem", { name: "export.py" })).toBeVisible({ timeout: 120_000 });
      await expect.poll(() => server.extensionHostLog, { timeout: 120_000 }).toContain("Eager extensions");
      await work(new Workbench(page, server));
    } finally {
      await page.close();
      await server.dispose();
    }
  }

  path(name: string): string {
    return path.join(this.server.workspace, name);
  }

  sample(sample: Sample): Buffer {
    return fs.readFileSync(this.server.file(`${sample}.onnx`));
  }

  /** Writes in place, as an exporter does. */
  write(name: string, content: string | Buffer): void {
    fs.mkdirSync(path.dirname(this.path(name)), { recursive: true });
    fs.writeFileSync(this.path(name), content);
  }

  configure(settings: object): void {
    this.write(".vscode/settings.json", JSON.stringify(settings));
  }

  async open(name: string): Promise<void> {
    await this.#openPalette(this.path(name));
    await this.choose(path.basename(name));
    await expect(this.activeTab).toContainText(path.basename(name));
  }

  /** Saves the sample under that name, and opens it. */
  async openGraph(name: string, sample: Sample): Promise<void> {
    this.write(name, this.sample(sample));
    await this.open(name);
    await expect(this.graph.locator("body")).toHaveAttribute("data-state", "drawn");
  }

  async run(command: string): Promise<void> {
    await this.#openPalette(`>${command}`);
    await this.choose(command);
  }

  async choose(label: string): Promise<void> {
    await this.choices
      .filter({ has: this.page.locator(".label-name", { hasText: label }) })
      .first()
      .click();
  }

  async press(button: string): Promise<void> {
    await this.page.getByRole("button", { name: button }).first().click();
  }

  async trust(): Promise<void> {
    if (this.#isTrusted) return;
    await this.page.locator('[id="status.workspaceTrust"]').click();
    await this.page
      .locator(".workspace-trust-editor")
      .getByRole("button", { name: /^Trust\b/ })
      .first()
      .click();
    await this.press("Close Modal Editor");
    this.#isTrusted = true;
  }

  async showProblems(): Promise<void> {
    await this.run("Problems: Focus on Problems View");
  }

  get input(): Locator {
    return this.page.locator(".quick-input-box input");
  }

  get choices(): Locator {
    return this.page.locator(".quick-input-list .monaco-list-row");
  }

  get tabs(): Locator {
    return this.page.locator(".tabs-container .tab");
  }

  get activeTab(): Locator {
    return this.page.locator(".editor-group-container.active .tab.active");
  }

  get status(): Locator {
    return this.page.locator('[id="graphlens.graphlens.status"]');
  }

  get problemCounts(): Locator {
    return this.page.locator('[id="status.problems"]');
  }

  get cursor(): Locator {
    return this.page.locator('[id="status.editor.selection"]');
  }

  get graph(): FrameLocator {
    return this.page.locator("iframe.webview:visible").contentFrame().frameLocator("#active-frame");
  }

  node(text: string): Locator {
    return this.graph.locator("g.node", { hasText: text });
  }

  problem(text: string | RegExp): Locator {
    return this.page.locator(".markers-panel .monaco-list-row", { hasText: text });
  }

  notification(text: string | RegExp): Locator {
    return this.page.locator(".notifications-toasts .notification-list-item", { hasText: text });
  }

  line(text: string | RegExp): Locator {
    return this.page.locator(".editor-instance .view-line", { hasText: text });
  }

  /** Waits until the cursor of the one visible text editor is on the line with that text. */
  async expectCursorOn(text: string): Promise<void> {
    const top = async (locator: Locator) => (await locator.boundingBox())?.y;
    await expect(async () => {
      const cursor = await top(this.page.locator(".editor-instance .line-numbers.active-line-number"));
      expect(cursor).toBe(await top(this.line(text)));
    }).toPass({ timeout: 60_000 });
  }

  async #openPalette(text: string): Promise<void> {
    // A key is lost if it goes to a webview that is still loading.
    await expect(async () => {
      await this.page.keyboard.press("F1");
      await this.input.fill(text, { timeout: 2000 });
    }).toPass({ timeout: 60_000 });
  }
}
