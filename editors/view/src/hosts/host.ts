import type { HostMessage, ViewMessage } from "../contract.ts";

export interface Host {
  /** A webview follows its editor's theme; a snapshot has only what was written into it. */
  readonly kind: "webview" | "server" | "snapshot";
  /** How many of the model's nodes a snapshot lacks. */
  readonly leftOut?: number;
  post(message: ViewMessage): void;
  listen(receive: (message: HostMessage) => void): void;
  /** For what is to outlast a reload. */
  keep(state: unknown): void;
  kept(): unknown;
}
