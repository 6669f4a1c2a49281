// dagre centres a node under its sources. So a chain that takes in something from one side at each step, as a
// quantised model does its weights, drifts off sideways. Whole rows are shifted here to make one long path straight.
import { at } from "./geometry.ts";
import type { Arc, Layers } from "./layers.ts";

/** An arc, with how far from their middles it leaves and reaches its nodes. */
export interface PortedArc extends Arc {
  leaves: number;
  reaches: number;
}

/** An arc's way across the gap under one row. */
interface Step {
  row: number;
  slant: number;
  /** Whether it neither starts nor ends here. */
  passes: boolean;
}

interface Path {
  score: number;
  steps: Step[];
  before?: Path;
}

function stepsOf(
  { from, to, leaves, reaches }: PortedArc,
  passes: readonly number[],
  { nodes }: Layers,
): Step[] {
  const xs = [at(nodes, from).x + leaves, ...passes, at(nodes, to).x + reaches];
  return xs.slice(1).map((x, step) => ({
    row: at(nodes, from).row + step,
    slant: x - at(xs, step),
    passes: step > 0 && step < passes.length,
  }));
}

/** The steps that can be made straight, of the best path. An arc that passes a gap holds its two rows together. */
function spineOf(layers: Layers, arcs: readonly PortedArc[]): Step[] {
  const ways = arcs.map((arc, position) => ({
    ...arc,
    steps: stepsOf(arc, at(layers.passes, position), layers),
  }));
  const held = new Set(
    ways.flatMap(({ steps }) => steps.filter(({ passes }) => passes).map(({ row }) => row)),
  );
  // In order of weight: it is long, can be straight, visits many nodes, and is nearly straight as it is.
  const scoreOf = (steps: Step[]) =>
    steps.reduce((sum, { row, slant }) => sum + 1e9 - Math.abs(slant) * (held.has(row) ? 1e3 : 1), 1e4);

  const bestTo = new Map<number, Path>();
  let best: Path | undefined;
  for (const { from, to, steps } of ways.sort((a, b) => at(a.steps, 0).row - at(b.steps, 0).row)) {
    const before = bestTo.get(from);
    const path = { score: (before?.score ?? 0) + scoreOf(steps), steps, before };
    if (path.score > (bestTo.get(to)?.score ?? 0)) bestTo.set(to, path);
    if (path.score > (best?.score ?? 0)) best = path;
  }
  const spine = [];
  for (let path = best; path; path = path.before)
    spine.push(...path.steps.filter(({ row }) => !held.has(row)));
  return spine;
}

export function straighten(layers: Layers, arcs: readonly PortedArc[]): Layers {
  const slants = new Map(spineOf(layers, arcs).map(({ row, slant }) => [row, slant]));
  let shift = 0;
  const shifts = Array.from({ length: layers.rows }, (_, row) => (shift -= slants.get(row - 1) ?? 0));
  return {
    rows: layers.rows,
    nodes: layers.nodes.map(({ row, x }) => ({ row, x: x + at(shifts, row) })),
    passes: layers.passes.map((xs, arc) => {
      const { row } = at(layers.nodes, at(arcs, arc).from);
      return xs.map((x, step) => x + at(shifts, row + 1 + step));
    }),
  };
}
