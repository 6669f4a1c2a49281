export interface Size {
  width: number;
  height: number;
}

export interface Point {
  x: number;
  y: number;
}

export type Rect = Point & Size;

/** An edge runs through it vertically. */
export interface Waypoint extends Point {
  upward?: boolean;
}

export interface Corners {
  left: number;
  right: number;
}

/** For an open box, the size is the least that its heading needs. */
export interface SketchBox extends Size {
  /** A position among the boxes. Parents come first, and siblings are in the order in which data flows. */
  parent?: number;
  /** It has no inputs, wherever it stands in that order. */
  isSource: boolean;
  /** The room under it for the shapes of what it yields. */
  stem: Size;
  /** For an open box: how much of its top edge is written on, from each side. Edges come in between. */
  corners?: Corners;
}

export interface Sketch {
  boxes: SketchBox[];
  edges: { from: number; to: number }[];
}

/** Parallel to a sketch. */
export interface Layout extends Size {
  boxes: Rect[];
  edges: Waypoint[][];
}

export function at<Item>(items: readonly Item[], position: number): Item {
  const item = items.at(position);
  if (item === undefined) throw new RangeError(`no item ${position} among ${items.length}`);
  return item;
}

export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, value));
}

/** As the data of an SVG path. */
export function pathThrough(points: readonly Waypoint[]): string {
  const pair = (x: number, y: number) => `${x.toFixed(1)} ${y.toFixed(1)}`;
  return points
    .map((to, position) => {
      if (position === 0) return `M${pair(to.x, to.y)}`;
      const from = at(points, position - 1);
      const turns = Boolean(from.upward) !== Boolean(to.upward);
      if (!turns && Math.abs(from.x - to.x) < 0.05) return from.y === to.y ? "" : `V${to.y.toFixed(1)}`;
      const reach = turns ? 22 : 0.6 * Math.abs(to.y - from.y);
      const leaving = pair(from.x, from.y + (from.upward ? -reach : reach));
      return `C${leaving} ${pair(to.x, to.y + (to.upward ? reach : -reach))} ${pair(to.x, to.y)}`;
    })
    .join("");
}
