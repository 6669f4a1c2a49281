import { at, type Corners, type Layout, type Rect, type Sketch } from "./geometry.ts";
import { arrangeLevel, type Leg, orderGates, type Slot } from "./level.ts";

/** The content of one open box, or of the whole picture. */
class Level {
  readonly children: Slot[] = [];
  readonly gates = new Map<string, Slot>();
  readonly legs = new Map<string, Leg>();
  readonly frame: Rect;
  readonly corners: Corners;

  constructor(frame: Rect, corners: Corners = { left: 0, right: 0 }) {
    this.frame = frame;
    this.corners = corners;
  }

  get slots(): Slot[] {
    return [...this.gates.values(), ...this.children];
  }

  get hasGatesToOrder(): boolean {
    const pins = [...this.gates.values()].map(({ pin }) => pin);
    return new Set(pins).size < pins.length;
  }

  gate(pin: "top" | "bottom", source: number): Slot {
    const key = `${pin} ${source}`;
    const none = { width: 0, height: 0 };
    const rank = pin === "top" ? -Infinity : Infinity;
    const gate = this.gates.get(key) ?? { pin, rank, rect: { x: 0, y: 0, ...none }, stem: none };
    this.gates.set(key, gate);
    return gate;
  }

  /** Gives the leg that there is already, if one does the same. */
  leg(source: number, wanted: Omit<Leg, "points">): [Level, Leg] {
    const key = [source, wanted.from.rank, wanted.to.rank, Boolean(wanted.entry)].join();
    const leg = this.legs.get(key) ?? { ...wanted, points: [] };
    this.legs.set(key, leg);
    return [this, leg];
  }
}

/**
 * Lays out the content of each open box by itself, from the inside out. So unfolding one group leaves the others
 * as they were, and no layout is larger than one level. Edges go in at a frame's top and out at its bottom.
 */
export function arrange(sketch: Sketch): Layout {
  const slots = sketch.boxes.map(({ width, height, stem, isSource }, position): Slot => ({
    rank: isSource ? -1 - position : position,
    rect: { x: 0, y: 0, width, height },
    stem,
  }));
  const top = new Level({ x: 0, y: 0, width: 0, height: 0 });
  const levels = slots.map(({ rect }, box) => new Level(rect, at(sketch.boxes, box).corners));
  const around = (box: number) => {
    const { parent } = at(sketch.boxes, box);
    return parent === undefined ? top : at(levels, parent);
  };
  const ancestryOf = (box: number | undefined): number[] =>
    box === undefined ? [] : [box, ...ancestryOf(at(sketch.boxes, box).parent)];
  slots.forEach((slot, box) => around(box).children.push(slot));

  const ways = sketch.edges.map(({ from: source, to: target }) => {
    const out = ancestryOf(source);
    const into = ancestryOf(target);
    while (out.length > 1 && into.length > 1 && out.at(-1) === into.at(-1)) {
      out.pop();
      into.pop();
    }
    const leaving = (box: number) => ({
      from: at(slots, box),
      exit: box === source ? undefined : at(levels, box).gate("bottom", source),
    });
    const reaching = (box: number) => ({
      to: at(slots, box),
      entry: box === target ? undefined : at(levels, box).gate("top", source),
    });
    return [
      ...out
        .slice(0, -1)
        .map((box) => around(box).leg(source, { ...leaving(box), to: around(box).gate("bottom", source) })),
      around(at(out, -1)).leg(source, { ...leaving(at(out, -1)), ...reaching(at(into, -1)) }),
      ...into
        .slice(0, -1)
        .reverse()
        .map((box) => around(box).leg(source, { from: around(box).gate("top", source), ...reaching(box) })),
    ];
  });

  for (const outer of new Set(levels.flatMap((level, box) => (level.hasGatesToOrder ? around(box) : [])))) {
    orderGates(outer.slots, [...outer.legs.values()]);
  }
  for (const { slots: content, legs, frame, corners } of [top, ...levels].reverse()) {
    if (content.length === 0) continue;
    Object.assign(frame, arrangeLevel(content, [...legs.values()], { ...frame, ...corners }));
  }
  slots.forEach(({ rect }, box) => {
    rect.x += around(box).frame.x;
    rect.y += around(box).frame.y;
  });
  return {
    width: top.frame.width,
    height: top.frame.height,
    boxes: slots.map(({ rect }) => rect),
    edges: ways.map((way) =>
      way.flatMap(([{ frame }, { points }]) =>
        points.map((point) => ({ ...point, x: point.x + frame.x, y: point.y + frame.y })),
      ),
    ),
  };
}
