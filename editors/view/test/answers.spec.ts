// What the page says of comparisons, faults and the other questions about a model.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { needsChromium } from "../../testing/chromium.ts";
import { layers, model, test } from "./viewer.ts";

needsChromium();

const filled = (count: number, value: number) => Array<number>(count).fill(value).join();
const header = '<ir_version: 10, opset_import: ["": 18]>';

test("a comparison shows the interface, reads the right weights, and follows the old model", async ({
  viewer,
  page,
}) => {
  const old = join(viewer.folder, "old.onnxtxt");
  writeFileSync(
    old,
    `${header} net (float[2, 4] image, float[2, 4] spare) => (float[2, 100] y, float[2, 4] extra)
      <float[4, 100] w = {${filled(400, 3)}}>
      { [first] a = Relu(image) [gone] y = Gemm(a, w) [side] extra = Neg(spare) }`,
  );
  const net = `${header} net (float[n, 4] x) => (float[n, 100] y) <float[4, 100] w = {${filled(400, 5)}}>
    { [first] a = Relu(x) [dense] y = MatMul(a, w) }`;
  await viewer.open("live", net, "--diff", old);
  const panel = page.locator("aside");
  await expect(viewer.box("spare")).toHaveClass(/removed/);
  await expect(viewer.box("extra")).toHaveClass(/removed/);
  await viewer.box("x").click();
  await expect(panel.locator("del")).toHaveText(["image", "float32[2, 4]"]);
  await viewer.box("gone").click();
  await page.getByRole("button", { name: "Read its values" }).click();
  await expect(page.locator(".tensor .pair", { hasText: "mean" })).toContainText("3");

  await page.getByRole("button", { name: "Against old.onnxtxt" }).click();
  await expect(panel.locator(".change.removed")).toContainText(["input spare", "output extra"]);
  writeFileSync(old, net);
  await expect(panel).toContainText(
    "No difference in structure.The values of 1 large weight were not compared.",
  );
});

test("a call bears its function's faults, with their fixes, and op docs are plain", async ({
  viewer,
  page,
}) => {
  const main = model(["[dense] h = MatMul(x, x)", "[call] y = local.Twice(x)"]).replace(
    '"": 18',
    '"": 18, "local": 1',
  );
  const twice =
    '<domain: "local", opset_import: ["": 18]> Twice (value) => (w) { [double] w = Add(value, valeu) }';
  await viewer.open("live", `${main}\n${twice}`);
  const panel = page.locator("aside");
  await viewer.box("dense").click();
  await expect(panel.locator(".summary")).toHaveText("Matrix product that behaves like numpy.matmul.");
  await expect(viewer.box("call").locator(".badge.error")).toBeVisible();
  await viewer.box("call").click();
  await expect(panel).toContainText("Fix: Read 'value'");
  await panel.getByRole("button", { name: "Go there" }).click();
  await expect(viewer.box("double")).toHaveClass(/selected/);
});

test("a file says what it leaves out", async ({ viewer, page }) => {
  await viewer.open("file", layers(30), "--around", "v150", "--radius", "1");
  await expect(page.locator(".status")).toContainText("297 nodes left out");
  await page.getByRole("combobox").fill("op299");
  await expect(page.locator(".matches")).toContainText("leaves out 297 nodes");
});

test("sizes are tried, and the node that they break turns red", async ({ viewer, page }) => {
  const net = `${header} net (float[n] x) => (float[n] y) <int64[2] rows = {-1, 8}, int64[1] flat = {-1}>
    { [act] a = Relu(x) [fold] b = Reshape(a, rows) [unfold] y = Reshape(b, flat) }`;
  await viewer.open("live", net, "--sizes");
  await expect(page.locator("aside label")).toHaveText("naxis 0 of x");
  const size = page.getByRole("textbox", { name: "n", exact: true });
  await size.pressSequentially("12");
  await expect(viewer.box("fold")).toHaveClass(/error/);
  await expect(viewer.box("fold").locator(".title")).toHaveCSS("fill", "rgb(207, 34, 46)");
  await expect(viewer.box("act")).toContainText("[12]");
  await expect(viewer.box("x").locator(".label.broken")).toHaveText("n must be a multiple of 8");
  await expect(size).toBeFocused();
  await page.getByRole("button", { name: /^Try n=(8|16)$/ }).click();
  await expect(viewer.box("fold")).not.toHaveClass(/error/);
  await expect(size).toHaveValue(/8|16/);
  await page.getByRole("button", { name: "Leave the sizes open" }).click();
  await viewer.box("x").locator(".label.condition .key").click();
  await expect(viewer.box("fold")).toHaveClass(/selected/);
});

test("the error that a node adds is a heat map, which folds", async ({ viewer, page }) => {
  const net = (scale: number) =>
    layers(8).replace("Relu(v56)", "Mul(v56, k)").replace("y) ", `y) <float k = {${scale}}>`);
  const old = join(viewer.folder, "old.onnxtxt");
  writeFileSync(old, net(1));
  await viewer.open("live", net(1.5), "--compare", old);
  await expect(page.locator("aside .verdict")).toHaveText("The outputs differ.");
  await expect(page.locator("[data-id].hot")).toHaveText([/op57/]);
  await page.locator("aside .hot").click();
  await expect(viewer.box("op57")).toHaveClass(/selected/);
  await page.getByRole("button", { name: "Fold all", exact: true }).click();
  await expect(viewer.box("layers.5")).toHaveClass(/hot/);

  writeFileSync(old, net(1.5));
  await expect(page.locator(".chip.question")).toContainText("agrees");
  await expect(page.locator("[data-id].hot")).toHaveCount(0);
});

test("cost is a heat map, and each target says what it refuses", async ({ viewer, page }) => {
  const nodes = [
    "[wide] h = MatMul(x, w)",
    "[narrow] g = MatMul(h, v)",
    "[odd] y = Hardmax(g)",
    "[det] d = Det(square)",
  ];
  const weights = `float[4, 60] w = {${filled(240, 1)}}, float[60, 4] v = {${filled(240, 1)}}, float[2, 2] square = {1, 2, 3, 4}`;
  await viewer.open(
    "live",
    model(nodes, weights).replace("] y)", "] y, float d)"),
    "--cost",
    "multiply-adds",
    "--dim",
    "batch=10",
  );
  const panel = page.locator("aside");
  await expect(viewer.box("wide")).toContainText("2.4 K · 50%");
  await panel.getByRole("button", { name: "Weight bytes" }).click();
  await expect(viewer.box("wide")).toContainText("960 B · 50%");
  await page.getByRole("button", { name: "Leave the heat map" }).click();
  await expect(page.locator(".hot")).toHaveCount(0);

  await page.getByRole("button", { name: "Targets" }).click();
  for (const name of ["onnxruntime", "tensorrt"]) {
    await panel.getByRole("button", { name, exact: true }).click();
    await expect(panel.getByRole("button", { name, exact: true, pressed: true })).toBeVisible();
  }
  await expect(panel.locator(".verdict")).toContainText(["No reason", "refuses"]);
  await expect(panel).toContainText("--target tensorrt");
  await panel.locator(".fault", { hasText: "Det" }).click();
  await expect(viewer.box("det")).toHaveClass(/error.*selected/);
});
