import type { Theme } from "./contract.ts";

export function setTheme(theme: Theme): void {
  document.documentElement.dataset.theme = theme;
}

const choiceKey = "graphlens.theme";

/** A browser may deny a page its storage. The choice then lasts until the page is left. */
function storage(): Storage | undefined {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}

const systemTheme = (): Theme => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

/** Switching back to the system's theme follows the system again. */
export function switchTheme(): void {
  const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  setTheme(theme);
  if (theme === systemTheme()) storage()?.removeItem(choiceKey);
  else storage()?.setItem(choiceKey, theme);
}

export function followSystemTheme(): void {
  const follow = () => setTheme((storage()?.getItem(choiceKey) as Theme | null | undefined) ?? systemTheme());
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", follow);
  follow();
}

/** VS Code names its theme's kind on the body. */
export function followEditorTheme(): void {
  const follow = () => setTheme(document.body.dataset.vscodeThemeKind?.endsWith("light") ? "light" : "dark");
  new MutationObserver(follow).observe(document.body, { attributeFilter: ["data-vscode-theme-kind"] });
  follow();
}
