import type { Layout, Sketch } from "./geometry.ts";

/** The bundled text of worker.ts, which build.ts puts here. */
declare const LAYOUT_WORKER: string;

/** Runs layouts off the page's thread. */
export class Layouter {
  readonly #url = URL.createObjectURL(new Blob([LAYOUT_WORKER], { type: "text/javascript" }));
  #worker = new Worker(this.#url);
  #isBusy = false;

  /** Abandons the layout under way, which then never settles. */
  cancel(): void {
    if (!this.#isBusy) return;
    this.#worker.terminate();
    this.#worker = new Worker(this.#url);
    this.#isBusy = false;
  }

  run(sketch: Sketch): Promise<Layout> {
    this.cancel();
    this.#isBusy = true;
    this.#worker.postMessage(sketch);
    return new Promise<Layout>((resolve, reject) => {
      this.#worker.onmessage = (event: MessageEvent<Layout>) => resolve(event.data);
      this.#worker.onerror = (event) => reject(new Error(`The layout failed: ${event.message}`));
    }).finally(() => (this.#isBusy = false));
  }
}
