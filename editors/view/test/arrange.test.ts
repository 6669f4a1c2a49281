import { expect, test } from "@playwright/test";
import { arrange } from "../src/layout/arrange.ts";
import { at, type Rect, type Sketch } from "../src/layout/geometry.ts";

/** Nested boxes with edges between them, of which a few run back. */
function randomSketch(seed: number): Sketch {
  let state = seed;
  const below = (bound: number) => (state = (state * 48271) % 2147483647) % bound;
  const sketch: Sketch = { boxes: [], edges: [] };
  const frames: number[] = [];
  const leaves: number[] = [];
  for (let box = 0; box < 60; box++) {
    const size = { width: 50 + below(100), height: 30 + below(50) };
    sketch.boxes.push({
      ...size,
      parent: frames.at(-1),
      isSource: false,
      stem: { width: below(120), height: 20 },
    });
    if (below(6) === 0 && box < 59) {
      frames.push(box);
      continue;
    }
    leaves.push(box);
    const sources = new Set(Array.from({ length: below(3) }, () => leaves.at(-2 - below(8)) ?? box));
    for (const from of sources)
      sketch.edges.push(below(15) > 0 ? { from, to: box } : { from: box, to: from });
    if (below(5) === 0) frames.pop();
  }
  return sketch;
}

function overlap(a: Rect, b: Rect): boolean {
  const slack = 0.5;
  const meet = (p: number, length: number, q: number, other: number) =>
    p + slack < q + other && q + slack < p + length;
  return meet(a.x, a.width, b.x, b.width) && meet(a.y, a.height, b.y, b.height);
}

for (const seed of [1, 2, 3, 4, 5, 6]) {
  test(`boxes keep apart, and edges join theirs and pass through no other (seed ${seed})`, () => {
    const sketch = randomSketch(seed * 7919);
    const layout = arrange(sketch);
    const faults: string[] = [];
    const frames = new Set(sketch.boxes.map(({ parent }) => parent));
    layout.boxes.forEach((rect, box) => {
      const { parent } = at(sketch.boxes, box);
      const frame = parent === undefined ? { x: 0, y: 0, ...layout } : at(layout.boxes, parent);
      const isInside = rect.x > frame.x && rect.x + rect.width < frame.x + frame.width;
      if (!isInside || rect.y + rect.height > frame.y + frame.height) faults.push(`${box} leaves its frame`);
      const collides = (other: Rect, each: number) =>
        each !== box && at(sketch.boxes, each).parent === parent && overlap(rect, other);
      if (layout.boxes.some(collides)) faults.push(`${box} overlaps another`);
    });
    layout.edges.forEach((points, edge) => {
      const { from, to } = at(sketch.edges, edge);
      const [source, target] = [at(layout.boxes, from), at(layout.boxes, to)];
      const misses =
        Math.abs(at(points, 0).y - source.y - source.height) + Math.abs(at(points, -1).y - target.y);
      if (!(misses < 0.01) || Math.abs(at(points, -1).x - target.x - target.width / 2) > target.width / 2) {
        faults.push(`edge ${edge} misses an end`);
      }
      points.slice(1).forEach((b, step) => {
        const a = at(points, step);
        const span = {
          x: Math.min(a.x, b.x),
          y: Math.min(a.y, b.y),
          width: Math.abs(a.x - b.x),
          height: Math.abs(a.y - b.y),
        };
        if (layout.boxes.some((rect, box) => !frames.has(box) && overlap(span, rect)))
          faults.push(`edge ${edge} crosses a box`);
      });
    });
    expect(faults).toEqual([]);
  });
}

const plain = { width: 80, height: 30, isSource: false, stem: { width: 0, height: 0 } };

test("a chain that takes in a weight at each step is straight", () => {
  const steps = [2, 4, 6, 8, 10];
  const edges = steps.flatMap((to) => [
    { from: to - 2, to },
    { from: to - 1, to },
  ]);
  const { boxes } = arrange({ boxes: Array.from({ length: 11 }, () => plain), edges });
  for (const step of steps) expect(at(boxes, step).x).toBeCloseTo(at(boxes, 0).x);
});

for (const readers of [
  [3, 4],
  [4, 3],
]) {
  test(`edges come into a frame uncrossed, and clear of its heading (readers ${readers.join()})`, () => {
    const frame = { ...plain, width: 300, corners: { left: 200, right: 100 } };
    const { boxes, edges } = arrange({
      boxes: [plain, plain, frame, { ...plain, parent: 2 }, { ...plain, parent: 2 }],
      edges: readers.map((to, from) => ({ from, to })),
    });
    const sides = at(edges, 0).map(({ x }, step) => Math.sign(x - at(at(edges, 1), step).x));
    expect(new Set(sides).size).toBe(1);
    const { x, y, width } = at(boxes, 2);
    const gates = edges
      .flat()
      .filter((point) => point.y === y)
      .map((point) => point.x - x);
    expect(Math.min(...gates)).toBeCloseTo(200);
    expect(Math.max(...gates)).toBeCloseTo(width - 100);
  });
}

test("an empty picture has a layout", () => {
  expect(arrange({ boxes: [], edges: [] })).toMatchObject({ boxes: [], edges: [] });
});
