import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { root } from "../../testing/packages.ts";
import { test } from "../test/viewer.ts";

/** Four transformer layers. The second reads a mask under a name that nothing has. */
function encoder(): string {
  const weights = ["int64[4] heads = {0, 0, 4, 8}", "int64[3] joined = {0, 0, 32}"];
  const nodes: string[] = [];
  let scope = "";
  const op = (name: string, call: string, ...inputs: string[]) => {
    nodes.push(`["${scope}/${name}"] "${scope}/${name}_out" = ${call}(${inputs.join()})`);
    return `"${scope}/${name}_out"`;
  };
  const weight = (...shape: number[]) => {
    const values = Array<number>(shape.reduce((a, b) => a * b)).fill(0.02);
    return `w${weights.push(`float[${shape.join()}] w${weights.length + 1} = {${values.join()}}`)}`;
  };

  let x = "x";
  for (const layer of [0, 1, 2, 3]) {
    scope = `/layers.${layer}/attention`;
    const normed = op("norm", "LayerNormalization", x, weight(32));
    const project = (name: string, order: string) => {
      scope = `/layers.${layer}/attention/${name}`;
      const product = op("bias", "Add", op("project", "MatMul", normed, weight(32, 32)), weight(32));
      return op("swap", `Transpose<perm = [${order}]>`, op("split", "Reshape", product, "heads"));
    };
    const [query, key, value] = [
      project("query", "0,2,1,3"),
      project("key", "0,2,3,1"),
      project("value", "0,2,1,3"),
    ];
    scope = `/layers.${layer}/attention`;
    const masked = op(
      "masked",
      "Add",
      op("scores", "MatMul", query, key),
      layer === 1 ? "attn_mask" : "attn_masks",
    );
    const mixed = op("mix", "MatMul", op("weights", "Softmax<axis = -1>", masked), value);
    x = op(
      "residual",
      "Add",
      x,
      op("join", "Reshape", op("swap", "Transpose<perm = [0,2,1,3]>", mixed), "joined"),
    );
    scope = `/layers.${layer}/mlp`;
    const wide = op("act", "Gelu", op("up", "MatMul", x, weight(32, 128)));
    x = op("residual", "Add", x, op("down", "MatMul", wide, weight(128, 32)));
  }
  return `<ir_version: 10, opset_import: ["": 20]>
    encoder (float[batch, seq, 32] x, float[batch, 1, 1, seq] attn_masks) => (float[batch, seq, 32] ${x})
    <${weights.join()}> { ${nodes.join("\n")} }`;
}

test.use({ viewport: { width: 1200, height: 850 } });

test("the picture for the manual", async ({ viewer, page }) => {
  await viewer.open("live", encoder());
  await page.keyboard.press("e");
  await expect(page.locator("aside")).toContainText("unresolved-input");
  await page.keyboard.press("Shift+ArrowUp");
  await page.screenshot({ path: join(root, "docs/images/view.png") });
});

test("the picture of sizes", async ({ viewer, page }) => {
  const detector = join(root, "../shared/cases/sizes/detector-torchscript.onnx");
  test.skip(!existsSync(detector), "../shared is absent");
  await page.setViewportSize({ width: 1200, height: 650 });
  await page.goto(await viewer.serve(detector, "--sizes"));
  for (const [name, size] of Object.entries({ batch: "1", height: "100", width: "128" }))
    await page.getByRole("textbox", { name }).fill(size);
  await expect(page.locator(".chip.question")).toContainText("width=128");
  await expect(page.getByRole("button", { name: /^Try .*width=128/ })).toBeVisible();
  await page.getByRole("textbox", { name: "height" }).focus();
  await page.screenshot({ path: join(root, "docs/images/sizes.png") });
});
