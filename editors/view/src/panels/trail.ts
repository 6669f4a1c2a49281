import type { Drawing } from "../canvas/drawing.ts";
import { button, fill, html } from "../dom.ts";
import type { Rect } from "../layout/geometry.ts";

/** Says which groups the middle of the window lies in, once their headings have gone off its top. */
export class Trail {
  readonly element = html("nav", "trail");
  readonly #reveal: (id: string) => void;
  #shown = "";

  constructor(reveal: (id: string) => void) {
    this.#reveal = reveal;
    this.element.ariaLabel = "Groups around the middle of the window";
  }

  follow(drawing: Drawing, sight: Rect): void {
    const steps = drawing
      .framesAt({ x: sight.x + sight.width / 2, y: sight.y + sight.height / 2 })
      .filter(({ box, rect }) => box.kind !== "run" && rect.y < sight.y)
      .map(({ box: { id, title } }) => ({ id, title }));
    // It is asked at each step of a drag.
    if (JSON.stringify(steps) === this.#shown) return;
    this.#shown = JSON.stringify(steps);
    fill(this.element, ...steps.map(({ id, title }) => button("", () => this.#reveal(id), title)));
  }
}
