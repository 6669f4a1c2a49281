import { existsSync } from "node:fs";
import * as path from "node:path";

/** Only Ascend's compiler writes such a file. Its graph is written as .air. */
export function isCompiled(model: string): boolean {
  return /\.om$/i.test(model);
}

/**
 * `net.TAG.onnx` beside `net.onnx`, or else the first of `net.TAG-2.onnx`, `net.TAG-3.onnx`… that is free.
 * Of a SavedModel, it is the folder that gets the new name. A result in GE's format is a .air file, unless
 * its original is text.
 */
export function freeNameBeside(model: string, tag: string, becomesGe = isCompiled(model)): string {
  const { dir, base, name, ext } = path.parse(model);
  const isFolder = /^saved_model\.pb(txt)?$/.test(base);
  const stem = isFolder ? dir : path.join(dir, name);
  const geExtension = ext.toLowerCase().endsWith("txt") ? ext : ".air";
  const extension = becomesGe ? geExtension : isFolder ? "" : ext;
  for (let count = 1; ; count++) {
    const candidate = `${stem}.${tag}${count > 1 ? `-${count}` : ""}${extension}`;
    if (!existsSync(candidate)) return isFolder && !becomesGe ? path.join(candidate, base) : candidate;
  }
}

/** The candidates whose paths end most like a path from another machine, which may have been Windows. */
export function closestFiles(recorded: string, candidates: string[]): string[] {
  const wanted = recorded.split(/[\\/]/).reverse();
  const likeness = candidates.map((candidate) => {
    const parts = candidate.split("/").reverse();
    const unlike = wanted.findIndex((part, index) => part !== parts[index]);
    return unlike < 0 ? wanted.length : unlike;
  });
  const best = likeness.reduce((most, next) => Math.max(most, next), 1);
  return candidates.filter((_, index) => likeness[index] === best);
}
