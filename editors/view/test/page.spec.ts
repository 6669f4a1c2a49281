import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "@playwright/test";
import { needsChromium } from "../../testing/chromium.ts";
import { layers, model, test } from "./viewer.ts";

needsChromium();

const small = (reads = "bias") =>
  model(
    ["[active] h = LeakyRelu<alpha = 0.25>(x)", "[idle] i = Identity(h)", `[sum] y = Add(i, ${reads})`],
    "float[4] bias = {1, 2, 3, 4}",
  );

const markup = "<img src=x onerror=alert(1)>";
const withMarkup = model([
  `["${markup}"] "</script>${markup}" = Relu(x)`,
  `y = Add("</script>${markup}", "<b>")`,
]);

for (const kind of ["live", "file"] as const) {
  test.describe(`the ${kind} page`, () => {
    test("shows shapes, and a node's details", async ({ viewer, page }) => {
      await viewer.open(kind, small());
      await expect(viewer.box("active")).toContainText("batch×4");
      await viewer.box("active").click();
      const panel = page.locator("aside");
      await expect(panel.locator(".pair", { hasText: "alpha" })).toContainText("0.25");
      await panel.getByRole("button", { name: "Identity idle" }).click();
      await expect(viewer.box("idle")).toHaveClass(/selected/);
    });

    test("folds and unfolds groups", async ({ viewer, page }) => {
      await viewer.open(kind, layers(30));
      await expect(page.locator("[data-id].scope")).toHaveCount(30);
      await viewer.box("layers.1").locator(".toggle").click();
      await viewer.box("mlp").dblclick();
      await expect(page.locator("[data-id].node")).toHaveCount(5);
      await viewer.box("layers.1").locator(".toggle").click();
      await expect(page.locator("[data-id]")).toHaveCount(32);
      await expect(page.locator(".edge")).toHaveCount(31);
      await page.getByRole("button", { name: "Unfold all", exact: true }).click();
      await expect(page.locator("[data-id].node")).toHaveCount(300);
    });

    test("finds a hidden node, and goes on from it by keyboard", async ({ viewer, page }) => {
      await viewer.open(kind, layers(200));
      await page.keyboard.press("/");
      await page.keyboard.type("OP1777");
      await page.keyboard.press("Enter");
      await expect(viewer.box("op1777")).toHaveClass(/selected/);
      await expect(viewer.box("op1777")).toBeInViewport();
      await page.keyboard.press("ArrowDown");
      await expect(page.locator("aside")).toContainText("/layers.177/mlp/op1778");
      await page.keyboard.press("Backspace");
      await expect(page.locator("[data-id].selected.folded")).toContainText("mlp");
    });

    test("keeps markup in names as text, in the export too", async ({ viewer, page }) => {
      await viewer.open(kind, withMarkup);
      await viewer.box(markup).click();
      await expect(page.locator("aside")).toContainText(`</script>${markup}`);
      await page.getByRole("combobox").fill("onerror");
      await expect(page.getByRole("option")).toContainText(markup);
      await expect(page.locator("img")).toHaveCount(0);

      const download = page.waitForEvent("download");
      await page.getByRole("button", { name: "Export as SVG" }).click();
      const copy = join(viewer.folder, (await download).suggestedFilename());
      writeFileSync(copy, readFileSync(await (await download).path()));
      await page.goto(pathToFileURL(copy).href);
      await expect(page.locator("text").getByText(markup)).toBeVisible();
      await expect(page.locator("img, image, script, parsererror")).toHaveCount(0);
      await expect(page.locator(".edge .line").first()).toHaveCSS("fill", "none");
    });

    test("colours in a preview", async ({ viewer, page }) => {
      await viewer.open(kind, small(), "--preview", "eliminate-identity");
      await expect(viewer.box("idle")).toHaveClass(/removed/);
      await expect(page.locator(".edge.removed")).toHaveCount(2);
      await viewer.box("sum").click();
      await expect(page.locator("aside del")).toHaveText("i");
    });
  });
}

test("the daemon's SVG keeps markup as text", async ({ viewer, page }) => {
  await page.goto(viewer.write(withMarkup, "svg"));
  await expect(page.locator("text").getByText(markup)).toBeVisible();
  await expect(page.locator("img, image, script, parsererror")).toHaveCount(0);
});

test("a file asks for nothing else", async ({ viewer, page }) => {
  const requests: string[] = [];
  page.on("request", (request) => requests.push(new URL(request.url()).protocol));
  await viewer.open("file", small());
  expect(requests.filter((protocol) => protocol !== "blob:")).toEqual(["file:"]);
});

test("the live page follows saves, and outlasts one that is unreadable", async ({ viewer, page }) => {
  await viewer.open("live", small("bais"));
  await expect(viewer.box("bais")).toHaveClass(/missing/);
  await page.getByRole("button", { name: "1 error" }).click();
  await page.getByRole("button", { name: "unresolved-input" }).click();
  await expect(viewer.box("sum")).toHaveClass(/error.*selected/);

  viewer.save("");
  await expect(page.getByRole("status")).toContainText("unreadable");
  await expect(viewer.box("sum")).toBeVisible();
  viewer.save(small().replace("[active]", "[extra] spare = Neg(x)\n[active]"));
  await expect(viewer.box("bais")).toHaveCount(0);
  await expect(viewer.box("sum")).toHaveClass(/selected/);
  await expect(page.getByRole("status")).toBeHidden();

  await viewer.stopServer();
  await expect(page.getByRole("status")).toContainText("has stopped");
});

test("a neighbourhood grows, moves and is left", async ({ viewer, page }) => {
  await viewer.open("live", layers(30), "--around", "v150", "--radius", "1");
  const nodes = page.locator("[data-id].node");
  await expect(nodes).toHaveCount(3);
  await page.getByRole("button", { name: "Show more around it" }).click();
  await expect(nodes).toHaveCount(5);
  await page.locator(".label.outside .key").click();
  await expect(page.locator(".neighbourhood")).toContainText("op147");
  await page.getByRole("button", { name: "Show the whole graph" }).click();
  await expect(viewer.box("layers.29")).toBeAttached();
  await expect(viewer.box("op147")).toBeInViewport();
});

test("a weight's values are read on demand", async ({ viewer, page }) => {
  const values = Array.from({ length: 400 }, (_, at) => at).join();
  await viewer.open("live", model(["[dense] y = MatMul(x, w)"], `float[4, 100] w = {${values}}`));
  await viewer.box("dense").click();
  await page.getByRole("button", { name: "Read its values" }).click();
  await expect(page.locator(".tensor .pair", { hasText: "mean" })).toContainText("199.5");
});

test("the picture pans and zooms, and keeps its place over a reload", async ({ viewer, page }) => {
  await viewer.open("live", layers(30));
  const place = async () => (await viewer.box("layers.2").boundingBox()) ?? { x: NaN, width: NaN };
  const start = await place();
  await page.mouse.move(200, 300);
  await page.mouse.down();
  await page.mouse.move(300, 300, { steps: 3 });
  await page.mouse.up();
  expect((await place()).x).toBeCloseTo(start.x + 100, 0);
  await page.keyboard.press("+");
  const zoomed = await place();
  expect(zoomed.width / start.width).toBeCloseTo(1.25, 1);

  await page.waitForFunction(
    () => (history.state as { camera: { scale: number } } | null)?.camera.scale === 1.25,
  );
  await page.reload();
  expect((await place()).x).toBeCloseTo(zoomed.x, 0);
  await page.keyboard.press("0");
  await expect(viewer.box("y")).toBeInViewport();
});

test("the map leads to a fault, and the trail says where the window is", async ({ viewer, page }) => {
  await viewer.open("live", layers(30).replace("Relu(v206)", "Relu(lost)"));
  await page.getByRole("button", { name: "Unfold all", exact: true }).click();
  await expect(page.locator("[data-id].node")).toHaveCount(300);
  await expect(viewer.box("op207")).toBeInViewport();
  await page.locator(".overview").click({ position: { x: 25, y: 8 } });
  await expect(viewer.box("op207")).not.toBeInViewport();
  await page.locator(".spot.error").click({ force: true });
  await expect(viewer.box("op207")).toBeInViewport();

  await page.getByRole("combobox").fill("op209");
  await page.keyboard.press("Enter");
  await page.getByRole("navigation").getByRole("button", { name: "layers.20" }).click();
  await expect(viewer.box("layers.20")).toHaveClass(/selected/);
});

test("the picture stays in the middle of a window that narrows", async ({ viewer, page }) => {
  await viewer.open("file", small());
  await page.setViewportSize({ width: 400, height: 720 });
  await expect(viewer.box("sum")).toBeInViewport({ ratio: 0.9 });
  await expect(page.locator(".overview")).toBeHidden();
});

test("a subgraph unfolds in its owner, and a function's body is visited and left", async ({
  viewer,
  page,
}) => {
  const branch = (name: string, op: string) =>
    `${name}_branch = g () => (float[batch, 4] r) { [${name}] r = ${op}(x) }`;
  const main = model(
    [`[choice] b = If(go) <${branch("then", "Neg")}, ${branch("else", "Abs")}>`, "[call] y = local.Twice(b)"],
    "bool go = {1}",
  );
  const twice = '<domain: "local", opset_import: ["": 18]> Twice (v) => (w) { [double] w = Add(v, v) }';
  await viewer.open("live", `${main.replace('"": 18', '"": 18, "local": 1')}\n${twice}`);
  await expect(viewer.box("then")).toBeVisible();
  await viewer.box("choice").locator(".toggle").click();
  await expect(viewer.box("then")).toHaveCount(0);
  await viewer.box("call").click();
  await page.getByRole("button", { name: "Function body" }).click();
  await expect(viewer.box("double")).toBeVisible();
  await page.getByRole("button", { name: "Show the main graph" }).click();
  await expect(viewer.box("call")).toHaveClass(/selected/);
});

test("the theme is the system's until it is switched", async ({ viewer, page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await viewer.open("file", small());
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(20, 23, 28)");
  await page.getByRole("button", { name: "Switch between light and dark" }).click();
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(248, 249, 251)");
  await page.reload();
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(248, 249, 251)");
});
