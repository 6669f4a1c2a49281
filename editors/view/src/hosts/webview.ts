import type { HostMessage } from "../contract.ts";
import type { Host } from "./host.ts";

interface WebviewApi {
  postMessage(message: unknown): void;
  getState(): unknown;
  setState(state: unknown): void;
}

declare function acquireVsCodeApi(): WebviewApi;

export function webviewHost(): Host {
  const api = acquireVsCodeApi();
  return {
    kind: "webview",
    post: (message) => api.postMessage(message),
    listen: (receive) =>
      addEventListener("message", (event: MessageEvent<HostMessage>) => receive(event.data)),
    keep: (state) => api.setState(state),
    kept: () => api.getState(),
  };
}
