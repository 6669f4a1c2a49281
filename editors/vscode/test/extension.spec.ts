// The packaged extension in real VS Code. The tests share one window, which starts in Restricted Mode.

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { test as base, expect } from "@playwright/test";
import { needsChromium } from "../../testing/chromium.ts";
import { root } from "../../testing/packages.ts";
import { Workbench } from "./workbench.ts";

const test = base.extend<{ code: Workbench }, { window: Workbench }>({
  window: [({ browser }, use) => Workbench.use(browser, {}, use), { scope: "worker", timeout: 300_000 }],
  code: async ({ window }, use, outcome) => {
    await use(window);
    // After a failure, the next test gets a new window.
    if (outcome.status !== outcome.expectedStatus) return;
    await window.run("Notifications: Clear All Notifications");
    await window.run("View: Close All Editors");
    await expect(window.tabs).toHaveCount(0);
    await expect(window.problemCounts).toHaveText(/^\s*0\s+0\s*$/);
    for (const name of fs.globSync("*", { cwd: window.path(".") })) {
      if (name !== "export.py") fs.rmSync(window.path(name), { recursive: true });
    }
  },
});

needsChromium();

function daemonPid(code: Workbench): number {
  return (JSON.parse(code.server.graphlens("daemon", "status", "--format", "json")) as { pid: number }).pid;
}

test("a broken model shows its problems, which lead to the node and the Python line, and go when it is mended", async ({
  code,
}) => {
  await code.openGraph("net.onnx", "broken");
  await expect(code.node("MatMul")).toHaveClass(/error/);
  await expect(code.status).toContainText("2 errors");
  await expect(code.problemCounts).toHaveText(/^\s*2\s+0\s*$/);
  await expect(code.activeTab.locator(".monaco-icon-label")).toHaveAttribute("aria-label", /2 errors/);

  await code.showProblems();
  await code.problem("shape-mismatch").click();
  await code.expectCursorOn("MatMul(features");
  await expect(code.node("MatMul")).toHaveClass(/selected/);
  await expect(code.node("MatMul")).toBeVisible();

  await code.line("MatMul(features").getByText("features").hover();
  await expect(code.page.locator(".monaco-hover:visible")).toContainText("float32[batch, 16]");
  await code.page.keyboard.press("Escape");

  await code
    .problem(/exported from/)
    .first()
    .click();
  await expect(code.activeTab).toContainText("export.py");
  await code.expectCursorOn('net.add("dense"');

  await code.run("View: Close Editor");
  await code.problem("shape-mismatch").click();
  code.write("net.onnx", code.sample("whole"));
  await expect(code.problem("shape-mismatch")).toHaveCount(0);
  await expect(code.status).toContainText("no errors");
  await expect(code.line("Add(scores, bias)")).toBeVisible();
  await expect(code.node("MatMul")).not.toHaveClass(/error/);
});

test("a faulty model that one click has opened stays open while its problems are followed", async ({
  code,
}) => {
  const previewTabs = code.tabs.locator(".italic");
  code.write("glance.onnx", code.sample("whole"));
  code.write("faulty.onnx", code.sample("broken"));
  // A new window misses the files that are written before its watcher starts.
  await code.run("Refresh Explorer");
  await code.page.getByRole("treeitem", { name: "glance.onnx" }).click();
  await expect(code.status).toContainText("no errors");
  await expect(previewTabs).toHaveCount(1);

  await code.page.getByRole("treeitem", { name: "faulty.onnx" }).click();
  await expect(code.status).toContainText("2 errors");
  await expect(previewTabs).toHaveCount(0);

  await code.showProblems();
  await code.problem("shape-mismatch").click();
  await expect(code.node("MatMul")).toHaveClass(/selected/);
  await code
    .problem(/exported from/)
    .first()
    .click();
  await expect(code.activeTab).toContainText("export.py");
  await expect(code.node("MatMul")).toHaveClass(/error/);
  await expect(code.problem("shape-mismatch")).toBeVisible();

  code.write("faulty.onnx", code.sample("whole"));
  await expect(code.node("MatMul")).not.toHaveClass(/error/);
});

test("a file that is gone, or is no model, has no problems", async ({ code }) => {
  await code.openGraph("gone.onnx", "broken");
  await expect(code.problemCounts).toHaveText(/^\s*2\s+0\s*$/);
  fs.renameSync(code.path("gone.onnx"), code.path("renamed.onnx"));
  await expect(code.status).toContainText("no such file");
  code.write("fingerprint.pb", Buffer.from([8, 150, 1, 16, 2]));
  await code.open("fingerprint.pb");
  await expect(code.graph.getByRole("status")).toContainText("holds no model");
  await expect(code.problemCounts).toHaveText(/^\s*0\s+0\s*$/);
});

test("the graph and the text view select the same node", async ({ code }) => {
  await code.openGraph("linked.ONNX", "marked-up");
  await code.press("Show Text View");
  await code.line("Flatten(").click();
  await expect(code.node("Flatten")).toHaveClass(/selected/);

  await code.node("Identity").click();
  await code.expectCursorOn("Identity(flat)");

  await code.run("graphlens: Go to Node");
  await code.input.fill("onerror");
  await expect(code.choices).toHaveCount(1);
  await expect(code.choices).toContainText(/\$.?\(bug\) <img/);
  await code.choose("onerror");
  await code.expectCursorOn("Relu(edges)");
  await expect(code.node("Relu")).toHaveClass(/selected/);
});

test("the graph leads to the Python line, and is exported", async ({ code }) => {
  await code.openGraph("drawn.onnx", "whole");
  await code.run("graphlens: Export Graph as SVG");
  await expect(code.input).toHaveValue(/drawn\.svg$/);
  await code.press("OK");
  await expect(() => expect(fs.readFileSync(code.path("drawn.svg"), "utf8")).toContain("MatMul")).toPass();

  await code.node("Flatten").click();
  await code.graph.getByText(/export\.py:\d+/).click();
  await code.expectCursorOn('net.add("flatten"');
});

test("a pass is previewed in the diff editor and the graph, and applied beside the original", async ({
  code,
}) => {
  await code.openGraph("pass.onnx", "whole");
  await code.run("graphlens: Preview a Pass");
  await code.choose("eliminate-identity");
  await expect(code.activeTab).toContainText("pass.onnx ↔ eliminate-identity");
  await expect(code.page.locator(".monaco-diff-editor .line-insert").first()).toBeVisible();
  await expect(code.line("MatMul(flat, head)")).toBeVisible();
  await expect(code.node("Identity")).toHaveClass(/removed/);

  await code.press("Apply the Previewed Passes");
  await code.choose("Save as pass.eliminate-identity.onnx");
  await expect(code.notification("Wrote pass.eliminate-identity.onnx: 1 node removed")).toBeVisible();
  expect(code.server.graphlens("print", "pass.eliminate-identity.onnx")).toContain("MatMul(flat, head)");
  expect(fs.readFileSync(code.path("pass.onnx"))).toEqual(code.sample("whole"));
  await expect(code.node("Identity")).not.toHaveClass(/removed/);
});

test("a model is replaced only once the user has agreed", async ({ code }) => {
  await code.openGraph("own.onnx", "whole");
  for (const reply of ["Cancel", "Replace"]) {
    expect(fs.readFileSync(code.path("own.onnx"))).toEqual(code.sample("whole"));
    await code.run("graphlens: Apply a Pass");
    await code.choose("eliminate-identity");
    await code.choose("Replace own.onnx");
    await code.page.locator(".monaco-dialog-box").getByRole("button", { name: reply }).click();
  }
  await expect(code.node("Identity")).toHaveCount(0);
});

test("problems are fixed by the command and by a quick fix", async ({ code }) => {
  await code.openGraph("order.onnx", "unsorted");
  await code.run("graphlens: Fix Problems");
  await code.choose("Save as order.fixed.onnx");
  await expect(code.notification("Wrote order.fixed.onnx")).toBeVisible();
  expect(code.server.graphlens("check", "order.fixed.onnx")).not.toContain("unsorted-nodes");

  code.write("order.onnx", code.sample("broken"));
  await code.run("graphlens: Show Text View");
  await expect(code.page.locator(".squiggly-error")).toHaveCount(2);
  await code.line("Add(scores").getByText("bais").click();
  await code.page.keyboard.press("Control+.");
  await code.choose("Read 'bias'");
  await code.choose("Save as order.fixed-2.onnx");
  await expect(code.notification("order.fixed-2.onnx")).toBeVisible();
  expect(code.server.graphlens("print", "order.fixed-2.onnx")).toContain("Add(scores, bias)");
});

test("a model is compared with its save before, and with another model", async ({ code }) => {
  await code.openGraph("new.onnx", "whole");
  await code.run("graphlens: Compare with the Save Before");
  await expect(code.notification("earlier save")).toBeVisible();

  code.write("new.onnx", code.sample("tanh"));
  await code.run("graphlens: Compare with the Save Before");
  await expect(code.activeTab).toContainText("The save before ↔ new.onnx");
  await expect(code.line("Tanh(edges)")).toBeVisible();
  await expect(code.node("Tanh")).toHaveClass(/added/);

  code.write("old.onnx", code.sample("broken"));
  await code.run("graphlens: Compare with Another Model");
  await code.choose("old.onnx");
  await expect(code.activeTab).toContainText("old.onnx ↔ new.onnx");
  await expect(code.line("bais").first()).toBeVisible();
  await expect(code.node("MatMul")).toHaveClass(/changed/);
  code.write("old.onnx", code.sample("whole"));
  await expect(code.node("MatMul")).not.toHaveClass(/changed/);
  await expect(code.line("bais")).toHaveCount(0);

  await code.run("View: Close Editor");
  await expect(code.node("Tanh")).not.toHaveClass(/added/);

  await code.run("graphlens: Compare Outputs with Another Model");
  await code.choose("old.onnx");
  await expect(code.node("Tanh")).toHaveClass(/hot/);
  await code.run("graphlens: Show the Sizes That Run");
  await code.graph.getByRole("textbox", { name: "batch" }).fill("7");
  await expect(code.node("Flatten")).toContainText("7×16");
  await code.run("graphlens: Show the Cost");
  await expect(code.node("Conv")).toHaveClass(/hot/);
});

test("a target's objection is shown, and fixed from the graph", async ({ code }) => {
  await code.openGraph("deploy.onnx", "whole");
  await code.run("graphlens: Check Against Targets");
  await code.choose("mindspore-lite");
  await code.press("OK");
  await code.graph.getByRole("button", { name: "Fix for mindspore-lite" }).click();
  await code.choose("Save as deploy.mindspore-lite.onnx");
  await expect(code.notification("Wrote deploy.mindspore-lite.onnx")).toBeVisible();
  code.server.graphlens("check", "deploy.mindspore-lite.onnx", "--target", "mindspore-lite");
});

test("the tutorial can be followed without a terminal", async ({ code }) => {
  const write = async (name: string) => {
    await code.choose(`Save as ${name}`);
    await expect(code.notification(`Wrote ${name}`)).toBeVisible();
    await code.notification(`Wrote ${name}`).getByRole("button", { name: "Open" }).click();
    await expect(code.activeTab).toContainText(name);
  };
  const pick = async (title: string, label: string) => {
    await expect(code.page.locator(".quick-input-title")).toHaveText(title);
    await code.input.fill(label);
    await code.choose(label);
  };
  code.server.graphlens("apply", path.join(root, "examples/tutorial/net.onnxtxt"), "sort", "-o", "net.onnx");
  await code.open("net.onnx");
  await code.run("graphlens: Show the Sizes That Run");
  await expect(code.graph.getByText("batch is declared free, but must be 1").first()).toBeVisible();

  await code.run("graphlens: Fix Problems");
  await code.choose("All fixes");
  await write("net.fixed.onnx");

  const deployed = "net.fixed.onnxruntime-1.15.1";
  await code.run("graphlens: Fix for a Target");
  await pick("Fix the model for which target?", "onnxruntime@1.15.1");
  await write(`${deployed}.onnx`);

  await code.run("graphlens: Apply a Pass");
  await pick("Apply a pass", "to-float16");
  await write(`${deployed}.to-float16.onnx`);
  await code.run("graphlens: Compare Outputs with Another Model");
  await code.choose(`${deployed}.onnx`);
  await expect(code.graph.getByText("agrees", { exact: true }).first()).toBeVisible();

  await code.run("View: Close All Editors");
  code.write("graphlens.toml", 'format-version = 1\ntarget = "onnxruntime@1.15"\n[dims]\nbatch = "1..8"\n');
  await code.open("net.onnx");
  await code.showProblems();
  await expect(code.status).toContainText("6 errors");
  await expect(code.problem("the newest that onnxruntime 1.15.1 supports")).toBeVisible();
  code.server.graphlens("check", `${deployed}.to-float16.onnx`);
});

test("a text model is checked as it is typed, and other text is left alone", async ({ code }) => {
  code.write("config.pbtxt", 'name: "resnet"\nmax_batch_size: 8\n');
  await code.open("config.pbtxt");
  code.write("text.onnxtxt", fs.readFileSync(path.join(root, "examples/classifier.onnxtxt")));
  await code.open("text.onnxtxt");
  await expect(code.status).toContainText("no errors");
  await expect(code.page.locator('[id="status.editor.mode"]')).toHaveText("ONNX Text");

  // The hints move the text when they come, and a busy machine takes a double click for two.
  await expect(code.line("Relu(edges)")).toContainText("float32");
  await code.line("Relu(edges)").getByText("Relu", { exact: true }).click();
  await code.page.keyboard.press("Control+D");
  await code.page.keyboard.insertText("Rellu");
  await expect(code.status).toContainText("1 error");
  await expect(code.problemCounts).toHaveText(/^\s*1\s+0\s*$/);

  await code.page.keyboard.press("Backspace");
  await code.page.keyboard.press("Backspace");
  await code.run("Trigger Suggest");
  await expect(code.page.locator(".suggest-widget .monaco-list-row.focused")).toContainText("Relu(X) -> Y");
  await code.page.keyboard.press("Enter");
  await expect(code.status).toContainText("no errors");

  await code.run("File: Revert File");
  await code.press("Show Graph");
  await expect(code.node("Relu")).toBeVisible();

  code.write("text.onnxtxt", fs.readFileSync(path.join(root, "examples/broken.onnxtxt")));
  await code.node("Relu").click();
  await code.showProblems();
  await code.problem("shape-mismatch").click();
  await expect(code.node("MatMul")).toHaveClass(/selected/);
  await expect(code.tabs.filter({ hasText: "text.onnxtxt" })).toHaveCount(2);
});

test("the workspace's models are checked, and follow the settings", async ({ code }) => {
  code.write("a/good.onnx", code.sample("whole"));
  code.write("b/bad.onnx", code.sample("broken"));
  code.write("venv/site-packages/foreign.onnx", code.sample("broken"));
  await code.run("graphlens: Check the Workspace's Models");
  await expect(code.notification("Checked 2 models: 2 errors")).toBeVisible();
  await expect(code.problem("bad.onnx").first()).toBeVisible();
  await code.run("graphlens: Clear the Workspace's Problems");
  await expect(code.problem("bad.onnx")).toHaveCount(0);

  await code.open("a/good.onnx");
  await expect(code.status).toContainText("no errors");
  code.configure({ "graphlens.inputShapes": { image: [1, 4, 32, 32], absent: [1] } });
  await expect(code.status).toContainText("1 error");
  await expect(code.node("Conv")).toHaveClass(/error/);
  code.configure({});
  await expect(code.status).toContainText("no errors");

  code.write("graphlens.toml", "input-shapes.image = [1, 4, 32, 32]\n");
  await expect(code.status).toContainText("1 error");
  await expect(code.node("Conv")).toHaveClass(/error/);
  fs.rmSync(code.path("graphlens.toml"));
  await expect(code.status).toContainText("no errors");
});

test("everything comes back after the daemon dies, and after the window is reloaded", async ({ code }) => {
  await code.openGraph("behind.onnx", "broken");
  // As a model is shown that was clicked before the extension had started.
  await code.openGraph("raw.onnx", "broken");
  await code.run("View: Reopen Editor With Text Editor");
  await expect(code.problemCounts).toHaveText(/^\s*2\s+0\s*$/);
  await code.openGraph("crash.onnx", "whole");
  await code.press("Show Text View");
  await expect(code.line("Add(scores, bias)")).toBeVisible();

  process.kill(daemonPid(code), "SIGKILL");
  code.write("crash.onnx", code.sample("broken"));
  await expect(code.status).toContainText("2 errors");
  await expect(code.line("Add(scores, bais)")).toBeVisible();
  await expect(code.node("MatMul")).toHaveClass(/error/);

  await Promise.all([code.page.waitForEvent("load"), code.run("Developer: Reload Window")]);
  await expect(code.node("MatMul")).toHaveClass(/error/);
  await expect(code.problemCounts).toHaveText(/^\s*6\s+0\s*$/);
  await code.graph.getByRole("button", { name: "Text view" }).click();
  await expect(code.line("Add(scores, bais)")).toBeVisible();
});

test("a workspace chooses the program only once it is trusted, and a failing one is reported", async ({
  code,
}) => {
  const program = code.path("own-graphlens");
  fs.writeFileSync(program, '#!/bin/sh\ntouch "$0.ran"\nexit 1\n', { mode: 0o755 });
  code.configure({ "graphlens.path": "own-graphlens", "graphlens.inputShapes": { image: [1, 4, 32, 32] } });
  await code.openGraph("trust.onnx", "whole");
  await expect(code.status).toContainText("1 error");
  await code.run("graphlens: Restart Server");
  await code.run("graphlens: Show Text View");
  await expect(code.line("float32[1, 4, 32, 32]")).toBeVisible();
  expect(fs.existsSync(`${program}.ran`)).toBe(false);

  await code.trust();
  await expect(code.status).toContainText("stopped");
  await expect(code.notification("own-graphlens does not start")).toBeVisible();
  expect(fs.existsSync(`${program}.ran`)).toBe(true);

  fs.writeFileSync(program, `#!/bin/sh\nexec '${code.server.program}' "$@"\n`);
  await code.status.click();
  await code.open("trust.onnx");
  await expect(code.status).toContainText("1 error");
  code.configure({});
  await expect(code.status).toContainText("no errors");
});

test("-1 is an open size, and a bad setting is a problem that leaves the others in force", async ({
  code,
}) => {
  // Restricted Mode withholds the workspace's target.
  await code.trust();
  await code.openGraph("set.onnx", "whole");
  await code.showProblems();
  code.configure({ "graphlens.target": "tensorrt", "graphlens.inputShapes": { image: [-1, 3, 32, 32] } });
  await expect(code.status).toHaveText(/no errors for tensorrt\s*$/);
  code.configure({ "graphlens.target": "nonesuch", "graphlens.inputShapes": { image: [5, 3, 32, 32] } });
  await expect(code.status).toHaveText(/1 error \(a setting is ignored\)/);
  await expect(code.problem("without the setting 'target'").first()).toBeVisible();
  await expect(code.node("Flatten")).toContainText("5×16");
  code.configure({});
  await expect(code.status).toHaveText(/no errors\s*$/);
});

test("a changed model in Source Control opens as a comparison", async ({ code }) => {
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.org", ...args], {
      cwd: code.path("."),
    });
  code.write("kept.onnx", code.sample("whole"));
  git("init", "--quiet");
  git("add", "kept.onnx");
  git("commit", "--quiet", "--message=Add a model");
  code.write("kept.onnx", code.sample("tanh"));
  await code.trust();
  code.configure({ "git.enabled": true });
  await code.run("Source Control: Focus on Changes View");
  await code.page
    .locator(".scm-view")
    .getByRole("treeitem", { name: /kept\.onnx/ })
    .first()
    .click();

  const frames = code.page.locator("iframe.webview:visible");
  await expect(frames).toHaveCount(2);
  const added = (side: number) =>
    frames.nth(side).contentFrame().frameLocator("#active-frame").locator("g.node.added");
  await expect
    .poll(async () => (await Promise.all([0, 1].map((side) => added(side).allTextContents()))).flat())
    .toEqual([expect.stringContaining("Tanh")]);
});
