import { Graph, layout } from "@dagrejs/dagre";
import { at, type Point } from "./geometry.ts";

export interface LayerNode {
  width: number;
  /** A pinned node shares its row only with others that are. */
  pin?: "top" | "bottom";
  /** Nodes that are pinned to one side stand in this order, from the left. */
  order?: number;
}

export interface Arc {
  from: number;
  to: number;
}

export interface Layers {
  /** Row 0 and the last are kept for pinned nodes. */
  rows: number;
  nodes: { row: number; x: number }[];
  /** Of each arc, where it passes through each row between its ends. */
  passes: number[][];
}

/** dagre cannot pin a node. So the pinned ones hang tightly on an anchor that holds all others further off. */
function pin(graph: Graph, nodes: readonly LayerNode[], arcs: readonly Arc[], side: "top" | "bottom"): void {
  if (!nodes.some((node) => node.pin === side)) return;
  graph.setNode(side, { width: 1, height: 1 });
  const inner = new Set(arcs.map((arc) => (side === "top" ? arc.to : arc.from)));
  nodes.forEach((node, position) => {
    if (inner.has(position)) return;
    const tie = node.pin === side ? { weight: 10_000 } : { weight: 1, minlen: 2 };
    if (side === "top") graph.setEdge(side, String(position), tie);
    else graph.setEdge(String(position), side, tie);
  });
}

function orderOf(nodes: readonly LayerNode[], side: "top" | "bottom"): { left: string; right: string }[] {
  const row = nodes
    .flatMap(({ pin, order }, position) => (pin === side && order !== undefined ? { order, position } : []))
    .sort((a, b) => a.order - b.order)
    .map(({ position }) => String(position));
  return row.slice(1).map((right, before) => ({ left: at(row, before), right }));
}

/** Takes rows and horizontal places from dagre. The arcs must form no cycle. */
export function assignLayers(nodes: readonly LayerNode[], arcs: readonly Arc[]): Layers {
  if (nodes.length === 0) return { rows: 2, nodes: [], passes: [] };
  const graph = new Graph({ multigraph: true });
  graph.setGraph({ nodesep: 26, edgesep: 16 });
  nodes.forEach(({ width }, position) => graph.setNode(String(position), { width: width || 1, height: 1 }));
  const labels = arcs.map(({ from, to }, position) => {
    const label: { weight: number; points?: Point[] } = { weight: 3 };
    graph.setEdge(String(from), String(to), label, String(position));
    return label;
  });
  pin(graph, nodes, arcs, "top");
  pin(graph, nodes, arcs, "bottom");
  layout(graph, { constraints: [...orderOf(nodes, "top"), ...orderOf(nodes, "bottom")] });

  const placed = nodes.map((node, position) => ({
    ...node,
    ...(graph.node(String(position)) as Point),
  }));
  const heights = [...new Set(placed.filter((node) => !node.pin).map(({ y }) => y))].sort((a, b) => a - b);
  const rowAt = new Map(heights.map((y, position) => [y, position + 1]));
  const rows = heights.length + 2;
  const passes = labels.map(({ points = [] }) =>
    points
      .slice(1, -1)
      .filter(({ y }) => rowAt.has(y))
      .map(({ x }) => x),
  );
  return {
    rows,
    nodes: placed.map(({ x, y, pin }) => ({ row: rowAt.get(y) ?? (pin === "top" ? 0 : rows - 1), x })),
    passes,
  };
}
