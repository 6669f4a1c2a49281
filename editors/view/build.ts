// Writes view.js and view.css into the folder that is named.
import { resolve } from "node:path";
import { build, type BuildOptions } from "esbuild";

const outdir = process.argv[2];
if (!outdir) throw new Error("usage: node build.ts FOLDER");

const common = {
  absWorkingDir: import.meta.dirname,
  bundle: true,
  minify: true,
  target: ["es2022", "chrome120", "firefox120", "safari17.2"],
  logLevel: "warning",
} satisfies BuildOptions;

// A webview cannot start a worker from a file, and a page on its own has no second file.
const worker = await build({ ...common, entryPoints: ["src/layout/worker.ts"], write: false });
await build({
  ...common,
  entryPoints: [
    { in: "src/main.ts", out: "view" },
    { in: "src/styles/view.css", out: "view" },
  ],
  define: { LAYOUT_WORKER: JSON.stringify(worker.outputFiles[0]?.text) },
  outdir: resolve(outdir),
});
