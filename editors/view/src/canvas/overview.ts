import { fill, svg } from "../dom.ts";
import type { Point, Rect, Size } from "../layout/geometry.ts";
import type { Box } from "../../../protocol.ts";
import { heatScale } from "./cards.ts";
import type { Drawing } from "./drawing.ts";

const largest: Size = { width: 150, height: 220 };
/** A long thin drawing is stretched to this. */
const shortestSide = 44;

function spotOf(box: Box, { x, y, width, height }: Rect, heatLevel: number): SVGRectElement {
  const { errors, failingCalls, warnings, removed, added, changed } = box;
  const counts = { error: errors ?? failingCalls, warning: warnings, removed, added, changed };
  const [news] = Object.entries(counts).find(([, count]) => count) ?? [];
  const plain = heatLevel > 0 ? `hot heat${heatLevel}` : (box.category ?? "");
  const look = box.open ? "frame" : news ? `news ${news}` : plain;
  return svg("rect", { class: `spot ${look}`, x, y, width, height });
}

/** A small map of the whole drawing, with its faults and changes. It is there while some of that is out of sight. */
export class Overview {
  readonly element = svg("svg", { class: "overview", preserveAspectRatio: "none", "aria-hidden": "true" });
  readonly #window = svg("rect", { class: "window" });
  #size: Size = { width: 0, height: 0 };

  constructor(lookAt: (point: Point) => void) {
    const steer = (event: PointerEvent) => {
      if (event.buttons !== 1) return;
      this.element.setPointerCapture(event.pointerId);
      lookAt(
        new DOMPoint(event.clientX, event.clientY).matrixTransform(this.element.getScreenCTM()?.inverse()),
      );
    };
    this.element.addEventListener("pointerdown", steer);
    this.element.addEventListener("pointermove", steer);
  }

  show(drawing: Drawing): void {
    const { width, height } = (this.#size = drawing.size);
    const scale = Math.min(largest.width / width, largest.height / height);
    this.element.setAttribute("viewBox", `0 0 ${width} ${height}`);
    this.element.style.width = `${Math.max(shortestSide, width * scale)}px`;
    this.element.style.height = `${Math.max(shortestSide, height * scale)}px`;
    this.element.classList.toggle("comparing", drawing.element.classList.contains("comparing"));
    const heatLevelOf = heatScale(drawing.picture);
    const spots = drawing.boxes.all.flatMap((box) => {
      const rect = drawing.rectOf(box.id);
      return rect ? spotOf(box, rect, heatLevelOf(box)) : [];
    });
    fill(this.element, ...spots, this.#window);
  }

  follow(sight: Rect): void {
    const x = Math.max(0, sight.x);
    const y = Math.max(0, sight.y);
    const width = Math.max(0, Math.min(this.#size.width, sight.x + sight.width) - x);
    const height = Math.max(0, Math.min(this.#size.height, sight.y + sight.height) - y);
    for (const [name, value] of Object.entries({ x, y, width, height })) {
      this.#window.setAttribute(name, String(value));
    }
    this.element.classList.toggle("needed", width * height < 0.9 * this.#size.width * this.#size.height);
  }
}
