import { defineConfig } from "@playwright/test";
import { chromium, launchOptions } from "./testing/chromium.ts";

if (!chromium && process.env.GRAPHLENS_REQUIRE_BROWSER) {
  throw new Error("GRAPHLENS_REQUIRE_BROWSER is set, but there is no chromium on PATH");
}

export default defineConfig({
  outputDir: "../build/editors/test-results",
  reporter: "list",
  forbidOnly: true,
  workers: 1,
  // Tests wait for conditions, so only a failing test takes this long.
  timeout: 180_000,
  expect: { timeout: 60_000 },
  use: { launchOptions, actionTimeout: 60_000, screenshot: "only-on-failure" },
  projects: [
    { name: "unit", testMatch: "**/*.test.ts" },
    { name: "view", testMatch: "view/**/*.spec.ts" },
    { name: "vscode", testMatch: "vscode/**/*.spec.ts" },
  ],
});
