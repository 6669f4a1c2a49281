import { defineConfig } from "@playwright/test";
import shared from "../../playwright.config.ts";

export default defineConfig({
  ...shared,
  outputDir: "../../../build/editors/test-results",
  projects: [{ testMatch: "screenshot.ts" }],
});
