import type { Failure, HostMessage, RelayedMethod, ViewMessage } from "../contract.ts";
import { DaemonError } from "../daemon.ts";
import { html } from "../dom.ts";
import type { Host } from "./host.ts";
import { Snapshot, type SnapshotData } from "./snapshot.ts";

/** What `graphlens view` writes into its page. */
export interface Setup {
  open: Extract<HostMessage, { type: "open" }>;
  snapshot?: SnapshotData;
}

interface Reply {
  result?: unknown;
  error?: Failure;
}

async function askServer(method: RelayedMethod, params: unknown): Promise<Reply> {
  const response = await fetch("request", { method: "POST", body: JSON.stringify({ method, params }) });
  return (await response.json()) as Reply;
}

/** Ends when the server does. */
async function followSaves(onSave: () => void): Promise<void> {
  for (let seen = "0"; ;) {
    const response = await fetch(`saves/${seen}`);
    if (!response.ok) return;
    const saves = await response.text();
    if (saves !== seen) onSave();
    seen = saves;
  }
}

function download(name: string, svg: string): void {
  const link = html("a");
  link.download = `${name.replace(/\.[^.]*$/, "")}.svg`;
  link.href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  link.click();
  URL.revokeObjectURL(link.href);
}

/** The page of `graphlens view`: served by it, or written to a file. */
export function browserHost(setup: Setup): Host {
  const snapshot = setup.snapshot && new Snapshot(setup.snapshot);
  let receive: (message: HostMessage) => void;

  async function answer({ id, method, params }: Extract<ViewMessage, { type: "request" }>): Promise<void> {
    let reply: Reply;
    try {
      reply = snapshot ? { result: snapshot.answer(method, params) } : await askServer(method, params);
    } catch (error) {
      const stopped = {
        code: 0,
        message: "`graphlens view` has stopped, so this picture can no longer change.",
      };
      reply = { error: error instanceof DaemonError ? error : stopped };
    }
    receive({ type: "response", id, ...reply });
  }

  return {
    kind: snapshot ? "snapshot" : "server",
    leftOut: setup.snapshot?.leftOut,
    post(message) {
      if (message.type === "ready") receive(setup.open);
      if (message.type === "request") void answer(message);
      if (message.type === "saveSvg") download(setup.open.title, message.svg);
    },
    listen(listener) {
      receive = listener;
      const refresh = () => receive({ type: "refresh" });
      // The last refresh fails, and so tells the user that the server is gone.
      if (!snapshot) void followSaves(refresh).then(refresh, refresh);
    },
    keep: (state) => history.replaceState(state, ""),
    kept: (): unknown => history.state,
  };
}
