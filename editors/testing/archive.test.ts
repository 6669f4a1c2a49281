import { execFileSync, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { expect, test } from "@playwright/test";
import { packaged, root } from "./packages.ts";

let folder: string;
let prefix: string;

function graphlens(...args: string[]) {
  const env = { GRAPHLENS_SOCKET: path.join(folder, "socket") };
  return spawnSync(path.join(prefix, "bin/graphlens"), args, { cwd: folder, env, encoding: "utf8" });
}

test.beforeAll(() => {
  folder = fs.mkdtempSync(path.join(tmpdir(), "graphlens-"));
  prefix = path.join(folder, "my tööls");
  fs.mkdirSync(prefix);
  execFileSync("tar", ["-xf", packaged(".tar.gz"), "-C", prefix, "--strip-components=1"]);
  fs.cpSync(path.join(root, "examples"), folder, { recursive: true });
});

test.afterAll(() => {
  graphlens("daemon", "stop");
  fs.rmSync(folder, { recursive: true });
});

test("the archive checks a model with nothing in the environment but a socket", () => {
  expect(graphlens("check", "classifier.onnxtxt").status).toBe(0);
  const { status, stdout } = graphlens("check", "broken.onnxtxt");
  expect(stdout).toContain("unresolved-input");
  expect(status).toBe(1);
});

test("it runs a model with the onnxruntime that it carries", () => {
  const { status, stdout } = graphlens("compare", "classifier.onnxtxt", "classifier.onnxtxt");
  expect(stdout).toContain("the outputs agree");
  expect(status).toBe(0);
});

test("its daemon loads nothing from elsewhere but the C library", () => {
  const { pid } = JSON.parse(graphlens("daemon", "start", "--format", "json").stdout) as { pid: number };
  const mapped = fs.readFileSync(`/proc/${pid}/maps`, "utf8").match(/ \/.*\.so.*/g) ?? [];
  const outside = mapped.map((file) => file.trim()).filter((file) => !file.startsWith(prefix));
  expect(mapped.length).toBeGreaterThan(outside.length);
  for (const file of outside) expect(file).toMatch(/^(\/usr)?\/lib.*\/(ld-linux|lib(c|dl|m|pthread|rt)\.so)/);
});

test("the manual's step for GitHub Actions annotates a fault", () => {
  const manual = fs.readFileSync(path.join(root, "docs/installing.md"), "utf8");
  const script = /run: \|\n(.*?)```/s.exec(manual)?.[1] ?? "";
  const cwd = path.join(folder, "checkout");
  fs.cpSync(path.join(root, "examples"), path.join(cwd, "models"), { recursive: true });
  fs.symlinkSync(packaged(".tar.gz"), path.join(cwd, path.basename(packaged(".tar.gz"))));
  const env = { PATH: "/usr/bin:/bin", RUNNER_TEMP: folder, GRAPHLENS_SOCKET: path.join(folder, "socket") };
  const { status, stdout } = spawnSync("bash", ["-ec", script], { cwd, env, encoding: "utf8" });
  expect(stdout).toMatch(/^::error file=models\/broken.onnxtxt,.*unresolved-input/m);
  expect(status).toBe(1);
});

test("it has completions, and the protocol's description", () => {
  const shared = (file: string) => fs.readFileSync(path.join(prefix, "share", file), "utf8");
  expect(shared("bash-completion/completions/graphlens")).toContain("--input-shape");
  expect(shared("zsh/site-functions/_graphlens")).toMatch(/^#compdef graphlens/);
  expect(shared("fish/vendor_completions.d/graphlens.fish")).toContain("input-shape");
  expect(shared("graphlens/openrpc.json")).toContain("model/check");
});

test("it has the licences of what it carries", () => {
  const licence = (file: string) => fs.readFileSync(path.join(prefix, "share/licenses", file), "utf8");
  expect(licence("graphlens/LICENSE")).toContain("Apache License");
  expect(licence("libonnx/LICENSE")).toContain("Apache License");
  expect(licence("gcc/RUNTIME.LIBRARY.EXCEPTION")).toContain("GCC RUNTIME LIBRARY EXCEPTION");
  expect(licence("glibc/COPYING.LIB")).toContain("LESSER GENERAL PUBLIC LICENSE");
  expect(licence("onnxruntime/LICENSE")).toContain("MIT License");
  expect(licence("cli11/LICENSE")).toContain("CLI11");
  expect(licence("@dagrejs/dagre/LICENSE")).toContain("Permission is hereby granted");
});
