import { existsSync } from "node:fs";
import * as path from "node:path";

/** `net.TAG.onnx` beside `net.onnx`, or else the first of `net.TAG-2.onnx`, `net.TAG-3.onnx`… that is free. */
export function freeNameBeside(model: string, tag: string): string {
  const { dir, name, ext } = path.parse(model);
  for (let count = 1; ; count++) {
    const candidate = path.join(dir, `${name}.${tag}${count > 1 ? `-${count}` : ""}${ext}`);
    if (!existsSync(candidate)) return candidate;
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
