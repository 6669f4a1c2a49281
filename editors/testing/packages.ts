import { globSync } from "node:fs";
import * as path from "node:path";

export const root = path.resolve(import.meta.dirname, "../..");

/** A package that `./dev test editors` has made. */
export function packaged(ending: ".vsix" | ".tar.gz" | ".whl"): string {
  const [file] = globSync(`*${ending}`, { cwd: path.join(root, "build/dist") });
  if (!file) throw new Error(`there is no ${ending} in build/dist: run ./dev test editors`);
  return path.join(root, "build/dist", file);
}

/** A program that `./dev test editors` has installed. */
export function tool(variable: "GRAPHLENS_CODE_SERVER" | "GRAPHLENS_PYTHON"): string {
  const program = process.env[variable];
  if (!program) throw new Error(`${variable} is not set: run ./dev test editors`);
  return program;
}
