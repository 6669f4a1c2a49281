import { at, clamp, type Corners, type Rect, type Size, type Waypoint } from "./geometry.ts";
import { assignLayers, type Layers } from "./layers.ts";
import { straighten } from "./straighten.ts";

const padding = 18;
const laneGap = 14;
const arrowGap = 22;

/** A child box, or a gate: the place where the edges from one source cross the level's frame. */
export interface Slot {
  pin?: "top" | "bottom";
  /** Of a gate, among those on its side: see `orderGates`. */
  order?: number;
  /** Arcs go from lower to higher; any other is part of a cycle. */
  rank: number;
  /** Its size is given; its place is set here, relative to the frame. */
  rect: Rect;
  stem: Size;
}

/** An edge's way through one level. Edges that have one source share it as far as they can. */
export interface Leg {
  from: Slot;
  to: Slot;
  /** The gates of the open boxes at its ends, where it goes on inside them. */
  exit?: Slot;
  entry?: Slot;
  /** Set here, relative to the frame. */
  points: Waypoint[];
}

interface Route {
  leg: Leg;
  row: number;
  lastRow: number;
  /** From its start to its end, one for each row; for a leg that runs back, its lane is in the middle. */
  xs: number[];
  runsBack: boolean;
}

/** Arrows that end at one box stand side by side, in the order in which they come. */
function spreadArrows(routes: readonly Route[]): void {
  const arriving = new Map<Slot, Route[]>();
  for (const route of routes) {
    const { to, entry } = route.leg;
    if (!to.pin && !entry) arriving.set(to, [...(arriving.get(to) ?? []), route]);
  }
  for (const [{ rect }, all] of arriving) {
    const gap = Math.min(arrowGap, (0.7 * rect.width) / all.length);
    const centre = rect.x + rect.width / 2;
    all.sort((a, b) => at(a.xs, -2) - at(b.xs, -2));
    // One that can come straight down does.
    const straight = all.findIndex(({ xs }) => Math.abs(at(xs, -2) - centre) < 1);
    const middle = straight >= 0 && all.length <= 3 ? straight : (all.length - 1) / 2;
    all.forEach(({ xs }, position) => (xs[xs.length - 1] = centre + (position - middle) * gap));
  }
}

function routesOf(
  legs: readonly Leg[],
  layers: Layers,
  rowOf: (slot: Slot) => number,
  left: number,
  lane: number,
): Route[] {
  const xAt = ({ rect }: Slot, gate?: Slot) => rect.x + (gate ? gate.rect.x : rect.width / 2);
  let arcs = 0;
  const routes = legs.map((leg) => {
    const runsBack = leg.from.rank >= leg.to.rank;
    const between = runsBack ? [(lane += laneGap)] : at(layers.passes, arcs++);
    const xs = [xAt(leg.from, leg.exit), ...between.map((x) => x + left), xAt(leg.to, leg.entry)];
    return { leg, row: rowOf(leg.from), lastRow: rowOf(leg.to), xs, runsBack };
  });
  spreadArrows(routes);
  return routes;
}

/** The further the edges swing between two rows, the more room they get. */
function gapsOf(routes: readonly Route[], rows: number): number[] {
  const gaps = Array.from({ length: rows }, (_, row): number => (row === 0 || row === rows - 2 ? 12 : 18));
  for (const { row, lastRow, xs, runsBack } of routes) {
    xs.slice(1).forEach((x, step) => {
      const gap = runsBack && step > 0 ? lastRow - 1 : row + step;
      const wanted = runsBack ? 30 : clamp(14 + 0.2 * Math.abs(x - at(xs, step)), 0, 90);
      gaps[gap] = Math.max(at(gaps, gap), wanted);
    });
  }
  return gaps;
}

function widthOf({ rect, stem }: Slot): number {
  return Math.max(rect.width, stem.width);
}

function layersOf(slots: readonly Slot[], legs: readonly Leg[]) {
  const positions = new Map(slots.map((slot, position) => [slot, position]));
  const positionOf = (slot: Slot) => positions.get(slot) ?? NaN;
  const forward = legs.filter(({ from, to }) => from.rank < to.rank);
  const aside = ({ rect }: Slot, gate?: Slot) => (gate ? gate.rect.x - rect.width / 2 : 0);
  const arcs = forward.map(({ from, to, exit, entry }) => ({
    from: positionOf(from),
    to: positionOf(to),
    leaves: aside(from, exit),
    reaches: aside(to, entry),
  }));
  const nodes = slots.map((slot) => ({ width: widthOf(slot), pin: slot.pin, order: slot.order }));
  const layers = straighten(assignLayers(nodes, arcs), arcs);
  return { layers, forward, placeOf: (slot: Slot) => at(layers.nodes, positionOf(slot)) };
}

/**
 * Tells the gates of a level's open boxes the order in which the edges pass outside, so that they need not cross at
 * the frame. That order does not depend on the boxes' sizes, which are not known yet.
 */
export function orderGates(slots: readonly Slot[], legs: readonly Leg[]): void {
  const { layers, forward, placeOf } = layersOf(slots, legs);
  forward.forEach(({ from, to, exit, entry }, arc) => {
    const passes = at(layers.passes, arc);
    if (exit) exit.order ??= passes.at(0) ?? placeOf(to).x;
    if (entry) entry.order = passes.at(-1) ?? placeOf(from).x;
  });
}

/** The room on each side of the content. The edges that come in at `gates` must miss the heading's text. */
function marginsOf(content: number, gates: readonly number[], heading: Size & Corners): Corners {
  const least = Math.max(padding, (heading.width - content) / 2);
  const left = Math.max(least, ...gates.map((x) => heading.left - x));
  const right = Math.max(least, ...gates.map((x) => heading.right - content + x));
  const isCentred = gates.length === 1 && Math.abs(at(gates, 0) - content / 2) < 1;
  return isCentred ? { left: Math.max(left, right), right: Math.max(left, right) } : { left, right };
}

/** Places the content of one frame under its heading, and gives the frame's size. */
export function arrangeLevel(slots: readonly Slot[], legs: readonly Leg[], heading: Size & Corners): Size {
  const { layers, forward, placeOf } = layersOf(slots, legs);
  const rowOf = (slot: Slot) => placeOf(slot).row;

  const sides = slots.flatMap((slot) => [-0.5, 0.5].map((side) => placeOf(slot).x + side * widthOf(slot)));
  const extents = [...sides, ...layers.passes.flat()].sort((a, b) => a - b);
  const [least, most] = [at(extents, 0), at(extents, -1)];
  const content = most - least + laneGap * (legs.length - forward.length);
  const gates = slots.filter(({ pin }) => pin === "top").map((gate) => placeOf(gate).x - least);
  const { left, right } = marginsOf(content, gates, heading);
  const heights = Array.from({ length: layers.rows }, (_, row) => (row === 0 ? heading.height : 0));
  for (const slot of slots) {
    slot.rect.x = left - least + placeOf(slot).x - slot.rect.width / 2;
    heights[rowOf(slot)] = Math.max(at(heights, rowOf(slot)), slot.rect.height + slot.stem.height);
  }

  const routes = routesOf(legs, layers, rowOf, left - least, most);
  const gaps = gapsOf(routes, layers.rows);
  let next = 0;
  const bands = heights.map((height, row) => {
    const top = next;
    next += height + at(gaps, row);
    return { top, bottom: top + height };
  });
  for (const slot of slots) slot.rect.y = at(bands, rowOf(slot)).top;

  for (const { leg, row, lastRow, xs, runsBack } of routes) {
    const start = at(xs, 0);
    const { top: end } = at(bands, lastRow);
    const through = (x: number, step: number): Waypoint[] => {
      const { top, bottom } = at(bands, runsBack ? row : row + 1 + step);
      return (runsBack ? [bottom, end] : [top, bottom]).map((y) => ({ x, y, upward: runsBack }));
    };
    leg.points = [
      { x: start, y: leg.from.rect.y + leg.from.rect.height },
      { x: start, y: at(bands, row).bottom },
      ...xs.slice(1, -1).flatMap(through),
      { x: at(xs, -1), y: end },
    ];
  }
  return { width: left + content + right, height: at(bands, -1).bottom };
}
