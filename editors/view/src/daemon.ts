import type { Comparison, Failure, HostMessage, Question, RelayedMethod, ViewMessage } from "./contract.ts";
import type { Methods } from "../../protocol.ts";

/** The host adds the model's path. */
type Params<Method extends RelayedMethod> = Omit<Methods[Method]["params"], "path">;
export type ViewParams = Params<"model/view">;

export const noMatch = 3;

export class DaemonError extends Error {
  readonly code: number;

  constructor(failure: Pick<Failure, "code" | "message">) {
    super(failure.message);
    this.code = failure.code;
  }
}

interface Pending {
  id: number;
  resolve: (result: unknown) => void;
  reject: (error: Error) => void;
}

/** The daemon, as the host relays it. */
export class Daemon {
  comparison: Comparison | undefined;
  question: Question = {};
  readonly #post: (message: ViewMessage) => void;
  readonly #pending = new Map<string, Pending>();
  #lastId = 0;

  constructor(post: (message: ViewMessage) => void) {
    this.#post = post;
  }

  /** A later request of the same method takes this one's place, and this one then never settles. */
  ask<Method extends RelayedMethod>(
    method: Method,
    params: Params<Method>,
  ): Promise<Methods[Method]["result"]> {
    this.cancel(method);
    const id = ++this.#lastId;
    const answer = new Promise((resolve, reject) => this.#pending.set(method, { id, resolve, reject }));
    this.#post({ type: "request", id, method, params: { ...params, ...this.comparison, ...this.question } });
    return answer as Promise<Methods[Method]["result"]>;
  }

  cancel(method: RelayedMethod): void {
    const pending = this.#pending.get(method);
    if (pending) this.#post({ type: "cancel", id: pending.id });
    this.#pending.delete(method);
  }

  settle(response: Extract<HostMessage, { type: "response" }>): void {
    for (const [method, pending] of this.#pending) {
      if (pending.id !== response.id) continue;
      this.#pending.delete(method);
      if (response.error) pending.reject(new DaemonError(response.error));
      else pending.resolve(response.result);
    }
  }
}
