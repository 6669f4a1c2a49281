import type { Theme } from "./contract.ts";

export function setTheme(theme: Theme): void {
  document.documentElement.dataset.theme = theme;
}

export function switchTheme(): void {
  setTheme(document.documentElement.dataset.theme === "dark" ? "light" : "dark");
}

export function followSystemTheme(): void {
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const follow = () => setTheme(dark.matches ? "dark" : "light");
  dark.addEventListener("change", follow);
  follow();
}

/** VS Code names its theme's kind on the body. */
export function followEditorTheme(): void {
  const follow = () => setTheme(document.body.dataset.vscodeThemeKind?.endsWith("light") ? "light" : "dark");
  new MutationObserver(follow).observe(document.body, { attributeFilter: ["data-vscode-theme-kind"] });
  follow();
}
