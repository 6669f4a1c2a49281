// Versions of a model that are not on disk, such as the committed one. The daemon reads files, so each is copied.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs/promises";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";

export interface Version {
  copy: string;
  /** Of two versions that are shown side by side, the later has the greater rank. */
  rank: number;
  dispose: () => Promise<void>;
}

export const rankOnDisk = 2;

interface GitExtension {
  getAPI(version: 1): { git: { path: string } };
}

/** In a URI of VS Code's Git extension, "" and "~" are the index, and "~N" is a stage of a merge. */
const revisionOf = (ref: string) =>
  ref.startsWith("~") && ref !== "~" ? `:${ref.slice(1)}` : ref.replace(/^~$/, "");

/** VS Code would give the text that a diff driver makes of the model, or the pointer of Git LFS. */
async function checkOut(git: string, revision: string, file: string, to: string): Promise<void> {
  const output = await fs.open(to, "w");
  const object = `${revision}:./${path.basename(file)}`;
  const child = spawn(git, ["cat-file", "--filters", "--end-of-options", object], {
    cwd: path.dirname(file),
    stdio: ["ignore", output.fd, "ignore"],
  });
  const [status] = (await once(child, "close").finally(() => output.close())) as [number | null];
  if (status === 0) return;
  await fs.rm(to);
  throw new Error(`git has no ${path.basename(file)} in ${revision || "its index"}`);
}

async function copyInto(
  parent: string,
  name: string,
  rank: number,
  write: (copy: string) => Promise<void>,
): Promise<Version> {
  const folder = await fs.mkdtemp(path.join(parent, "graphlens-"));
  const dispose = () => fs.rm(folder, { recursive: true, force: true });
  const copy = path.join(folder, name);
  try {
    await write(copy);
  } catch (error) {
    await dispose();
    throw error;
  }
  return { copy, rank, dispose };
}

async function copyFromGit(uri: vscode.Uri): Promise<Version> {
  const extension = await vscode.extensions.getExtension<GitExtension>("vscode.git")?.activate();
  const git = extension?.getAPI(1).git.path ?? "git";
  const { path: file, ref } = JSON.parse(uri.query) as { path: string; ref: string };
  const revision = revisionOf(ref);
  const { name, base, ext, dir } = path.parse(file);
  const label = ref === "~" ? "before" : revision.replace(/[^\w~^]/g, "").slice(0, 8) || "staged";
  // From there, the repository's graphlens.toml is found, and so both sides are checked alike.
  const { stdout } = await promisify(execFile)(git, ["rev-parse", "--absolute-git-dir"], { cwd: dir });
  return copyInto(stdout.trimEnd(), `${name} (${label})${ext}`, revision ? 0 : 1, async (copy) => {
    await checkOut(git, revision, file, copy);
    // Where exporters put the weights.
    const companions = [`${base}.data`, `${base}_data`];
    await Promise.allSettled(
      companions.map((each) =>
        checkOut(git, revision, path.join(dir, each), path.join(path.dirname(copy), each)),
      ),
    );
  });
}

export function copyVersion(uri: vscode.Uri): Promise<Version> {
  if (uri.scheme === "git") return copyFromGit(uri);
  return copyInto(tmpdir(), path.basename(uri.path), 0, async (copy) =>
    fs.writeFile(copy, await vscode.workspace.fs.readFile(uri)),
  );
}
