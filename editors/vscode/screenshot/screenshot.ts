import * as path from "node:path";
import { expect, test } from "@playwright/test";
import { root } from "../../testing/packages.ts";
import { Workbench } from "../test/workbench.ts";

// What would show the temporary folder's name is hidden.
const settings = {
  "breadcrumbs.enabled": false,
  "editor.fontSize": 13,
  "editor.hover.above": false,
  "window.autoDetectColorScheme": false,
  "window.commandCenter": false,
  "workbench.activityBar.location": "hidden",
  "workbench.colorTheme": "Dark Modern",
};

test("the picture for the README", ({ browser }) =>
  Workbench.use(browser, { settings, flags: ["--disable-workspace-trust"] }, async (code) => {
    await code.page.setViewportSize({ width: 1280, height: 900 });
    await code.run("View: Toggle Primary Side Bar Visibility");
    await code.showProblems();
    await code.openGraph("classifier.onnx", "broken");
    await code.problem("shape-mismatch").click();
    await expect(code.node("MatMul")).toHaveClass(/selected/);
    await code.line("MatMul(features").getByText("head").hover();
    await expect(code.page.locator(".monaco-hover:visible")).toContainText("mean");
    const belowTitleBar = { x: 0, y: 30, width: 1280, height: 870 };
    await code.page.screenshot({ path: path.join(root, "docs/images/vscode.png"), clip: belowTitleBar });
  }));
