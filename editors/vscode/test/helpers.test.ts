import * as fs from "node:fs";
import * as path from "node:path";
import { expect, test } from "@playwright/test";
import { closestFiles, freeNameBeside } from "../src/paths.ts";
import { describeChanges, describeCounts, inert } from "../src/wording.ts";

test("a result is never named after a file that exists", () => {
  const model = test.info().outputPath("net.v1.ONNX");
  const first = freeNameBeside(model, "fixed");
  expect(first).toBe(path.join(path.dirname(model), "net.v1.fixed.ONNX"));
  fs.writeFileSync(first, "");
  expect(path.basename(freeNameBeside(model, "fixed"))).toBe("net.v1.fixed-2.ONNX");
});

test("a SavedModel's copy is a folder, and a graph of GE is a .air file", () => {
  expect(freeNameBeside("/m/export/saved_model.pb", "fixed")).toBe("/m/export.fixed/saved_model.pb");
  expect(freeNameBeside("/m/export/saved_model.pb", "tf-to-ge", true)).toBe("/m/export.tf-to-ge.air");
  expect(freeNameBeside("/m/net.om", "fixed")).toBe("/m/net.fixed.air");
});

test("a path from another machine leads to the files that end most like it", () => {
  const files = ["/w/models/net.py", "/w/old/net.py", "/w/models/other.py"];
  expect(closestFiles("/home/a/models/net.py", files)).toEqual(["/w/models/net.py"]);
  expect(closestFiles("C:\\src\\old\\net.py", files)).toEqual(["/w/old/net.py"]);
  expect(closestFiles("net.py", files)).toEqual(["/w/models/net.py", "/w/old/net.py"]);
  expect(closestFiles("/w/models/nut.py", files)).toEqual([]);
});

test("a name cannot become a link or an icon, and looks the same", () => {
  const name = "[run](command:quit) $(bug) f(x)";
  expect(inert(name)).not.toMatch(/\]\(|\$\(/);
  expect(inert(name).replaceAll("\u200b", "")).toBe(name);
});

test("counts read as English", () => {
  expect(describeCounts({ error: 0, warning: 0 })).toBe("no errors");
  expect(describeCounts({ error: 1, warning: 1200 })).toBe("1 error, 1,200 warnings");
  const node = { name: null, nodeId: "main#0", op: "Relu", domain: "", graph: "main" };
  expect(describeChanges({ removed: [node], retyped: 2 })).toBe("1 node removed, 2 with other types");
  expect(describeChanges({ moved: 14 })).toBe("14 lines moved");
});
