import { execFileSync, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { expect, test } from "@playwright/test";
import { packaged, root, tool } from "./packages.ts";

const python = tool("GRAPHLENS_PYTHON");
let folder: string;
let bin: string;

/** Nothing but the new environment is on the path. */
function run(program: string, args: string[], PATH = bin) {
  const env = { PATH, GRAPHLENS_SOCKET: path.join(folder, "socket") };
  return spawnSync(path.join(bin, program), args, { cwd: folder, env, encoding: "utf8" });
}

function install(requirement: string): void {
  const pip = ["-m", "pip", "--python", path.join(bin, "python"), "install", "--quiet", "--no-compile"];
  execFileSync(python, [...pip, requirement]);
}

test.describe.configure({ mode: "serial" });

test.beforeAll(() => {
  folder = fs.mkdtempSync(path.join(tmpdir(), "graphlens-"));
  bin = path.join(folder, "my [tööls]/bin");
  execFileSync(python, ["-m", "venv", "--without-pip", path.dirname(bin)]);
  install(packaged(".whl"));
  fs.cpSync(path.join(root, "examples"), folder, { recursive: true });
});

test.afterAll(() => {
  run("graphlens", ["daemon", "stop"]);
  fs.rmSync(folder, { recursive: true });
});

test("the wheel is small, and auditwheel finds that glibc 2.28 is enough", () => {
  expect(fs.statSync(packaged(".whl")).size).toBeLessThan(15e6);
  const report = execFileSync(python, ["-m", "auditwheel", "show", packaged(".whl")], { encoding: "utf8" });
  const minor = /consistent\s+with\s+the\s+following\s+platform\s+tag:\s+"manylinux_2_(\d+)_/.exec(
    report,
  )?.[1];
  expect(Number(minor)).toBeLessThanOrEqual(28);
});

test("the package finds its program with no setting and no path", () => {
  const script = "import graphlens; print(len(graphlens.check('broken.onnxtxt').errors))";
  expect(run("python", ["-c", script], "").stdout).toBe("4\n");
});

test("it checks and draws a model", () => {
  expect(run("graphlens", ["check", "classifier.onnxtxt"]).status).toBe(0);
  expect(run("graphlens", ["check", "broken.onnxtxt"]).stdout).toContain("unresolved-input");
  expect(run("graphlens", ["view", "classifier.onnxtxt", "-o", "page.html"]).status).toBe(0);
  expect(fs.readFileSync(path.join(folder, "page.html"), "utf8")).toContain("<script");
});

test("it compares models once the extra 'run' is installed", () => {
  const compare = () => run("graphlens", ["compare", "classifier.onnxtxt", "classifier.onnxtxt"]);
  expect(compare().stderr).toContain("pip install onnxruntime");
  install(`${packaged(".whl")}[run]`);
  expect(compare().stdout).toContain("the outputs agree");
});

test("it has the licences of what it carries", () => {
  const script = "import importlib.metadata as m; print(*m.files('graphlens'))";
  const files = run("python", ["-c", script]).stdout;
  for (const name of ["graphlens", "libonnx", "libprotobuf", "libabseil", "gcc", "glibc", "@dagrejs/dagre"]) {
    expect(files).toContain(`.dist-info/licenses/${name}/`);
  }
});
