import { type LaunchOptions, test } from "@playwright/test";
import which from "which";

export const chromium = which.sync("chromium", { nothrow: true }) ?? undefined;

/** The system's Chromium, which can reach nothing but this machine. */
export const launchOptions: LaunchOptions = {
  executablePath: chromium,
  args: [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
    "--no-first-run",
  ],
};

/** Call this at the top of each file of browser tests. */
export function needsChromium(): void {
  test.skip(!chromium, "there is no chromium on PATH");
}
