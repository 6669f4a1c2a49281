import { randomUUID } from "node:crypto";
import * as vscode from "vscode";

/** The page that the graph view's contract asks for. Nothing from a model goes into it. */
export function loadGraphView(webview: vscode.Webview, extension: vscode.Uri): void {
  const folder = vscode.Uri.joinPath(extension, "share/graphlens/view");
  const address = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(folder, name)).toString();
  const nonce = randomUUID();
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src ${webview.cspSource}; worker-src blob:`;
  webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [folder] };
  webview.html = `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <link rel="stylesheet" href="${address("view.css")}">
    <script defer nonce="${nonce}" src="${address("view.js")}"></script>
  </head>
  <body></body>
</html>`;
}

export function loadMessage(webview: vscode.Webview, message: string): void {
  const text = message.replace(/[&<]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  webview.html = `<!doctype html>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'">
<p>${text}</p>`;
}
