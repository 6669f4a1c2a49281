import { App } from "./app.ts";
import { browserHost, type Setup } from "./hosts/browser.ts";
import { webviewHost } from "./hosts/webview.ts";
import { followEditorTheme, followSystemTheme } from "./theme.ts";

const setup = document.getElementById("setup")?.textContent;
if (setup) followSystemTheme();
else followEditorTheme();
new App(setup ? browserHost(JSON.parse(setup) as Setup) : webviewHost()).start();
