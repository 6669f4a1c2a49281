// Packs an installed graphlens twice: as an archive, and inside the VS Code extension.
// Usage: node package.ts PREFIX DIST

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";
import { addLicences, onlyInExtension } from "./licences.ts";
import manifest from "./vscode/package.json" with { type: "json" };

const platform = "linux-x64";
const source = (file: string) => path.join(import.meta.dirname, file);

function run(program: string, ...args: string[]): string {
  return execFileSync(program, args, { cwd: import.meta.dirname, encoding: "utf8" });
}

function packArchive(prefix: string, name: string, file: string): void {
  const options = ["--sort=name", "--owner=0", "--group=0", "--numeric-owner", `--transform=s,^\\.,${name},`];
  run("tar", "--create", "--gzip", "--file", file, "--directory", prefix, ...options, ".");
}

async function packExtension(prefix: string, version: string, file: string): Promise<void> {
  await build({
    entryPoints: [source("vscode/src/extension.ts")],
    outfile: path.join(prefix, manifest.main),
    bundle: true,
    external: ["vscode"],
    platform: "node",
    target: "node20",
    minify: true,
  });
  fs.writeFileSync(path.join(prefix, "package.json"), JSON.stringify({ ...manifest, version }, null, 2));
  for (const name of ["README.md", ".vscodeignore", "languages"]) {
    fs.cpSync(source(`vscode/${name}`), path.join(prefix, name), { recursive: true });
  }
  fs.cpSync(source("../LICENSE"), path.join(prefix, "LICENSE.txt"));
  await createVSIX({
    cwd: prefix,
    packagePath: file,
    target: platform,
    dependencies: false,
    allowMissingRepository: true,
  });
}

const [prefix, dist] = process.argv.slice(2).map((folder) => path.resolve(folder));
if (!prefix || !dist) throw new Error("usage: node package.ts PREFIX DIST");
const version = run(path.join(prefix, "bin/graphlens"), "--version").replace(/^\D*|\s+$/g, "");
const name = `graphlens-${version}-${platform}`;

fs.mkdirSync(dist, { recursive: true });
packArchive(prefix, name, path.join(dist, `${name}.tar.gz`));
addLicences(prefix, onlyInExtension);
await packExtension(prefix, version, path.join(dist, `${name}.vsix`));
