// Adds the licences of the graph view's npm packages, which the bundler drops, to an installed graphlens.
// Usage: node licences.ts PREFIX

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";

export const onlyInExtension = "#vscode-languageclient, #vscode-languageclient *";

export function addLicences(prefix: string, selector: string): void {
  const listed = execFileSync("npm", ["query", selector], { cwd: import.meta.dirname, encoding: "utf8" });
  for (const found of JSON.parse(listed) as { name: string; path: string }[]) {
    const licences = fs.readdirSync(found.path).filter((file) => /^licen[cs]e/i.test(file));
    if (licences.length === 0) throw new Error(`${found.name} has no licence file`);
    for (const file of licences) {
      fs.cpSync(path.join(found.path, file), path.join(prefix, "share/licenses", found.name, file));
    }
  }
}

const [, script, prefix] = process.argv;
if (script === import.meta.filename && prefix) addLicences(prefix, `:root .prod:not(${onlyInExtension})`);
