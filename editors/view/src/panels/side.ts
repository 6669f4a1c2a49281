import type { Answer } from "../contract.ts";
import { type Child, fill, html, iconButton } from "../dom.ts";

export type Topic = "details" | "faults" | "changes" | "keys" | Answer;

export class SidePanel {
  readonly element = html("aside", "side");
  #topic: Topic | undefined;
  readonly #onClose: () => void;

  constructor(onClose: () => void) {
    this.#onClose = onClose;
    this.close();
  }

  get topic(): Topic | undefined {
    return this.#topic;
  }

  show(topic: Topic, title: string, content: Child[]): void {
    const scroll = topic === this.#topic && topic !== "details" ? this.element.scrollTop : 0;
    this.#topic = topic;
    const close = iconButton("close", "Close the panel", this.#onClose);
    fill(this.element, html("header", "", html("h2", "", title), close), ...content);
    this.element.hidden = false;
    this.element.scrollTop = scroll;
  }

  close(): void {
    this.#topic = undefined;
    this.element.hidden = true;
    fill(this.element);
  }
}
