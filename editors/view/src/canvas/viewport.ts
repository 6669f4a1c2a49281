import { fill, svg } from "../dom.ts";
import { clamp, type Point, type Rect, type Size } from "../layout/geometry.ts";

export interface Camera extends Point {
  scale: number;
}

const margin = 24;
const smallestScale = 0.01;
const largestScale = 4;
/** Below this, text is hard to read. */
const readableScale = 0.8;
/** A pointer that moves less has clicked. */
const dragDistance = 4;

/** The window onto a drawing: it pans and zooms. */
export class Viewport {
  readonly element: SVGSVGElement;
  readonly #world = svg("g");
  readonly #pointers = new Map<number, Point>();
  readonly #onMove: () => void;
  #camera: Camera = { x: 0, y: 0, scale: 1 };
  #content: Size = { width: 0, height: 0 };
  #dragged = 0;

  constructor(onMove: () => void) {
    this.#onMove = onMove;
    this.element = svg(
      "svg",
      { class: "canvas", tabindex: 0, role: "application", "aria-label": "Graph" },
      this.#world,
    );
    new ResizeObserver(onMove).observe(this.element);
    // The middle stays the middle when the window changes, as when the editor splits it.
    let windowWidth = innerWidth;
    addEventListener("resize", () => {
      this.pan((innerWidth - windowWidth) / 2, 0);
      windowWidth = innerWidth;
    });
    this.element.addEventListener("wheel", (event) => this.#turnWheel(event), { passive: false });
    this.element.addEventListener("pointerdown", (event) => {
      this.#pointers.set(event.pointerId, this.#pointOf(event));
      this.#dragged = 0;
    });
    this.element.addEventListener("pointermove", (event) => this.#drag(event));
    for (const type of ["pointerup", "pointercancel"] as const) {
      addEventListener(type, (event) => this.#pointers.delete(event.pointerId));
    }
  }

  get camera(): Camera {
    return this.#camera;
  }

  /** Some of the drawing always stays in sight. */
  set camera({ x, y, scale }: Camera) {
    const { width, height } = this.#size;
    const kept = 2 * margin;
    this.#camera = {
      x: clamp(x, kept - this.#content.width * scale, width - kept),
      y: clamp(y, kept - this.#content.height * scale, height - kept),
      scale,
    };
    this.#world.setAttribute("transform", `translate(${this.#camera.x} ${this.#camera.y}) scale(${scale})`);
    this.element.classList.toggle("distant", scale < 0.35);
    this.#onMove();
  }

  /** The part of the drawing's plane that is in the window. */
  get sight(): Rect {
    const { x, y, scale } = this.#camera;
    const { width, height } = this.#size;
    return { x: -x / scale, y: -y / scale, width: width / scale, height: height / scale };
  }

  /** Whether the click that is under way ends a drag. */
  get hasDragged(): boolean {
    return this.#dragged > dragDistance;
  }

  get #size(): Size {
    return this.element.getBoundingClientRect();
  }

  show(content: SVGElement, size: Size): void {
    fill(this.#world, content);
    this.#content = size;
  }

  pan(x: number, y: number): void {
    this.camera = { ...this.#camera, x: this.#camera.x + x, y: this.#camera.y + y };
  }

  zoom(factor: number, about: Point = { x: this.#size.width / 2, y: this.#size.height / 2 }): void {
    const { x, y, scale } = this.#camera;
    const ratio = clamp(scale * factor, smallestScale, largestScale) / scale;
    this.camera = {
      x: about.x - (about.x - x) * ratio,
      y: about.y - (about.y - y) * ratio,
      scale: scale * ratio,
    };
  }

  fit(): void {
    this.lookAt({ x: this.#content.width / 2, y: this.#content.height / 2 }, this.#scaleToFit());
  }

  /** All of the drawing if that can be read; otherwise as much as can be, around `focus`. */
  start(focus: Rect): void {
    const scale = Math.max(this.#scaleToFit(), readableScale);
    const isWhole = scale > readableScale;
    const wide = clamp((this.#size.width - 2 * margin) / this.#content.width, readableScale, 1);
    this.#centre(focus, isWhole ? scale : wide);
  }

  /** Moves no more than it must. */
  bringIntoSight(rect: Rect): void {
    const { x, y, scale } = this.#camera;
    const { width, height } = this.#size;
    const shift = (start: number, length: number, room: number) =>
      Math.max(2 * margin - start, Math.min(0, room - 2 * margin - start - length));
    const isWider = rect.width * scale > width - 4 * margin;
    this.pan(
      isWider ? 0 : shift(x + rect.x * scale, rect.width * scale, width),
      shift(y + rect.y * scale, rect.height * scale, height),
    );
  }

  jumpTo(rect: Rect): void {
    this.#centre(rect, Math.max(this.#camera.scale, 1));
  }

  /** Keeps the top centre of a box where it was on the screen. */
  hold(before: Rect, after: Rect): void {
    const { scale } = this.#camera;
    this.pan((before.x - after.x + (before.width - after.width) / 2) * scale, (before.y - after.y) * scale);
  }

  #scaleToFit(): number {
    const { width, height } = this.#size;
    const fitting = Math.min(
      (width - margin) / this.#content.width,
      (height - margin) / this.#content.height,
    );
    return clamp(fitting, smallestScale, 1.15);
  }

  /** As nearly as can be without showing emptiness where there could be drawing. */
  #centre(rect: Rect, scale: number): void {
    const { width, height } = this.#size;
    const along = (wanted: number, length: number, room: number) => {
      const half = (room / 2 - margin / 2) / scale;
      return length <= 2 * half + 1 ? length / 2 : clamp(wanted, half, length - half);
    };
    const middle = rect.y + Math.min(rect.height, height / 2) / 2;
    const x = along(rect.x + rect.width / 2, this.#content.width, width);
    this.lookAt({ x, y: along(middle, this.#content.height, height) }, scale);
  }

  lookAt(point: Point, scale = this.#camera.scale): void {
    const { width, height } = this.#size;
    this.camera = { x: width / 2 - point.x * scale, y: height / 2 - point.y * scale, scale };
  }

  #pointOf(event: MouseEvent): Point {
    const { left, top } = this.element.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }

  /** A touchpad's pinch comes as the wheel with Ctrl. */
  #turnWheel(event: WheelEvent): void {
    event.preventDefault();
    const { deltaX, deltaY } = event;
    if (event.ctrlKey || event.metaKey)
      this.zoom(Math.exp(-clamp(deltaY, -20, 20) / 100), this.#pointOf(event));
    else if (event.shiftKey) this.pan(-(deltaX || deltaY), 0);
    else this.pan(-deltaX, -deltaY);
  }

  #drag(event: PointerEvent): void {
    const last = this.#pointers.get(event.pointerId);
    if (!last || event.buttons === 0) return;
    const now = this.#pointOf(event);
    const distance = (a: Point, b: Point) => Math.hypot(a.x - b.x, a.y - b.y);
    this.#pointers.set(event.pointerId, now);
    this.#dragged += distance(last, now);
    if (this.hasDragged) this.element.setPointerCapture(event.pointerId);

    const other = [...this.#pointers.values()].find((point) => point !== now);
    if (other) this.zoom(distance(now, other) / Math.max(1, distance(last, other)), other);
    else this.pan(now.x - last.x, now.y - last.y);
  }
}
