import { defineConfig } from "@playwright/test";
import shared from "../../playwright.config.ts";
import { launchOptions } from "../../testing/chromium.ts";

export default defineConfig({
  ...shared,
  outputDir: "../../../build/editors/test-results",
  use: { launchOptions: { ...launchOptions, args: [...(launchOptions.args ?? []), "--disable-lcd-text"] } },
  projects: [{ testMatch: "screenshot.ts" }],
});
