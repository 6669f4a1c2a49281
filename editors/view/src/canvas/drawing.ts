import { Boxes } from "../boxes.ts";
import { svg } from "../dom.ts";
import { at, type Layout, type Point, type Rect, type Size } from "../layout/geometry.ts";
import type { Box, Picture } from "../../../protocol.ts";
import type { Card } from "./cards.ts";
import { drawBox, drawEdge } from "./shapes.ts";

export type Direction = "up" | "down" | "left" | "right";

interface Placed {
  box: Box;
  rect: Rect;
  elements: SVGGElement[];
  edges: { element: SVGGElement; other: string; direction: Direction }[];
}

const centreOf = ({ x, width }: Rect) => x + width / 2;

/** One picture, laid out and drawn. */
export class Drawing {
  readonly picture: Picture;
  readonly boxes: Boxes;
  readonly size: Size;
  readonly element: SVGGElement;
  readonly #placed = new Map<string, Placed>();
  readonly #edges = svg("g");

  constructor(picture: Picture, cards: readonly Card[], layout: Layout) {
    this.picture = picture;
    this.boxes = new Boxes(picture);
    this.size = layout;
    const frames = svg("g");
    const faces = svg("g");
    cards.forEach((card, position) => {
      const rect = at(layout.boxes, position);
      const { under, over } = drawBox(card, rect, this.boxes.pathTo(card.box.parent).length);
      faces.append(over);
      if (under) frames.append(under);
      this.#placed.set(card.box.id, {
        box: card.box,
        rect,
        elements: under ? [over, under] : [over],
        edges: [],
      });
    });
    picture.edges.forEach((edge, position) => {
      const element = drawEdge(
        edge,
        at(layout.edges, position),
        this.boxes.get(edge.from)?.kind === "missing",
      );
      this.#edges.append(element);
      this.#placed.get(edge.from)?.edges.push({ element, other: edge.to, direction: "down" });
      this.#placed.get(edge.to)?.edges.push({ element, other: edge.from, direction: "up" });
    });
    this.element = svg(
      "g",
      (picture.comparison ?? picture.heat) ? { class: "comparing" } : {},
      frames,
      this.#edges,
      faces,
    );
  }

  rectOf(id: string | undefined): Rect | undefined {
    return id === undefined ? undefined : this.#placed.get(id)?.rect;
  }

  /** The open boxes around a point, outermost first. */
  framesAt({ x, y }: Point): { box: Box; rect: Rect }[] {
    return [...this.#placed.values()].filter(
      ({ box, rect }) =>
        box.open && x > rect.x && x < rect.x + rect.width && y > rect.y && y < rect.y + rect.height,
    );
  }

  /** Gives the class to one box and its edges, and takes it from all else. */
  highlight(className: "selected" | "hovered", id: string | undefined): void {
    for (const element of this.element.querySelectorAll(`.${className}`)) element.classList.remove(className);
    const placed = id === undefined ? undefined : this.#placed.get(id);
    for (const element of placed?.elements ?? []) element.classList.add(className);
    for (const { element } of placed?.edges ?? []) {
      element.classList.add(className);
      // Edges share stretches, so these must lie on top.
      this.#edges.append(element);
    }
  }

  /** Up and down follow edges; left and right go to the nearest box on that side. */
  neighbour(id: string, direction: Direction): string | undefined {
    const start = this.#placed.get(id);
    if (!start) return undefined;
    const all = [...this.#placed.values()];
    const across = ({ rect }: Placed) => centreOf(rect) - centreOf(start.rect);
    const distance = (other: Placed) => Math.abs(across(other)) + 3 * Math.abs(other.rect.y - start.rect.y);
    const nearest = (candidates: Placed[]) => candidates.sort((a, b) => distance(a) - distance(b))[0]?.box.id;

    if (direction === "left" || direction === "right") {
      const side = direction === "left" ? -1 : 1;
      return nearest(all.filter((other) => !other.box.open && side * across(other) > start.rect.width / 2));
    }
    if (start.box.open && direction === "down") return nearest(all.filter(({ box }) => box.parent === id));
    const linked = new Set(
      start.edges.filter((edge) => edge.direction === direction).map(({ other }) => other),
    );
    return nearest(all.filter(({ box }) => linked.has(box.id))) ?? start.box.parent;
  }
}
