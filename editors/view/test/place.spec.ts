// What a save leaves as it was.
import { expect, type Locator } from "@playwright/test";
import { needsChromium } from "../../testing/chromium.ts";
import { layers, model, test } from "./viewer.ts";

needsChromium();

async function topOf(box: Locator): Promise<number[]> {
  const { x = NaN, y = NaN, width = NaN } = (await box.locator(".outline").boundingBox()) ?? {};
  return [Math.round(x + width / 2), Math.round(y)];
}

test("what a fault has opened stays open once it is mended, and a neighbourhood follows its centre", async ({
  viewer,
  page,
}) => {
  await viewer.open("live", layers(30).replace("Relu(v206)", "Relu(lost)"));
  await page.keyboard.press("e");
  await expect(page.locator("aside")).toContainText("unresolved-input");
  const place = await topOf(viewer.box("op207"));

  const longer = layers(30).replace("Relu(x)", "Relu(n)").replace("{\n", "{\nm = Neg(x)\nn = Neg(m)\n");
  viewer.save(longer);
  await expect(page.locator(".size")).toHaveText("302 nodes");
  await expect(viewer.box("op207")).toHaveClass(/selected/);
  expect(await topOf(viewer.box("op207"))).toEqual(place);

  await page.keyboard.press("n");
  await expect(page.locator(".neighbourhood")).toContainText("op207");
  viewer.save(layers(30).replace("/op207", "/other").replace("Relu(v208)", "Relu(lost)"));
  await expect(page.locator(".neighbourhood")).toContainText("/other");
  await expect(page.locator(".chip.faults")).toContainText("1 error");

  viewer.save("");
  await expect(page.locator(".chip.faults")).toBeHidden();
  viewer.save(model(["[only] y = Tanh(x)"]));
  await expect(viewer.box("only")).toBeVisible();
  await expect(page.getByRole("status")).toContainText("no longer in the model");
});

test("nodes with no names are followed, inside an If too, and without a selection", async ({
  viewer,
  page,
}) => {
  const chain = (ops: string[], from: string, to: string) =>
    ops.map(
      (op, at) => `${to}${at === ops.length - 1 ? "" : at} = ${op}(${at === 0 ? from : `${to}${at - 1}`})`,
    );
  const branch = (name: string, ops: string[]) =>
    `${name}_branch = g () => (float[batch, 4] ${name}) { ${chain(ops, "a", name).join("\n")} }`;
  const net = (before: string[], inside: string[]) =>
    model(
      [
        ...chain(["Relu", ...before, "Abs"], "x", "a"),
        `y = If(go) <${branch("then", ["Neg", ...inside, "Tanh", "Sin"])}, ${branch("else", ["Cos"])}>`,
      ],
      "bool go = {1}",
    );
  await viewer.open("live", net([], []));
  await viewer.box("else_branch").locator(".toggle").click();
  await expect(viewer.box("else_branch")).toHaveClass(/folded/);
  await viewer.box("Tanh").click();
  await expect(page.locator("aside h2")).toHaveText("Tanh");
  await expect(page.locator("aside")).toContainText("hyperbolic");
  const place = await topOf(viewer.box("Tanh"));

  viewer.save(net(["Exp", "Log"], ["Erf"]));
  await expect(viewer.box("Erf")).toBeAttached();
  await expect(viewer.box("Tanh")).toHaveClass(/selected/);
  await expect(viewer.box("else_branch")).toHaveClass(/folded/);
  expect(await topOf(viewer.box("Tanh"))).toEqual(place);

  await page.keyboard.press("Escape");
  await page.keyboard.press("Escape");
  viewer.save(net(["Exp", "Log", "Ceil", "Floor"], ["Erf"]).replace("Relu(x)", "Sign(x)"));
  await expect(viewer.box("Sign")).toBeAttached();
  expect((await topOf(viewer.box("Tanh")))[1]).toBe(place[1]);
});
