// The SVG of one box or edge.
import { isGroup } from "../boxes.ts";
import { type Child, svg } from "../dom.ts";
import { at, pathThrough, type Rect, type Size, type Waypoint } from "../layout/geometry.ts";
import type { Box, Edge, Label } from "../../../protocol.ts";
import { type Card, inset, labelKey, lineHeight, toggleWidth, widthOf } from "./cards.ts";

const radius = 7;

function classesOf({ box, heatLevel }: Card, depth: number): string {
  const fault =
    (box.errors ?? box.failingCalls) ? "error" : (box.warnings ?? box.doubtfulCalls) ? "warning" : undefined;
  const fold = box.open === undefined ? undefined : box.open ? "open" : "folded";
  const isFrame = box.open && isGroup(box);
  return [
    "box",
    box.kind,
    isGroup(box) && "group",
    box.category,
    fold,
    box.mark,
    !isFrame && fault,
    heatLevel > 0 && `hot heat${heatLevel}`,
    depth % 2 === 1 && "odd",
  ]
    .filter(Boolean)
    .join(" ");
}

function isValue(box: Box): boolean {
  return box.kind === "input" || box.kind === "output" || box.kind === "missing";
}

function body({ box, headHeight }: Card, { width, height }: Size): Child[] {
  const rx = isValue(box) ? 14 : box.open ? 10 : radius;
  const hasBand = box.kind === "node" && !box.open && height > headHeight;
  const band = `M0 ${headHeight}V${rx}a${rx} ${rx} 0 0 1 ${rx} -${rx}H${width - rx}a${rx} ${rx} 0 0 1 ${rx} ${rx}V${headHeight}z`;
  return [
    // A folded box looks like a pile.
    box.open === false && svg("rect", { class: "pile", x: 4, y: 4, width: width - 8, height, rx }),
    svg("rect", { class: hasBand || box.open ? "plate" : "plate tint", width, height, rx }),
    hasBand && svg("path", { class: "tint", d: band }),
    svg("rect", { class: "outline", width, height, rx }),
  ];
}

function toggle(box: Box): Child {
  if (box.open === undefined) return undefined;
  return svg(
    "g",
    { class: "toggle" },
    svg("rect", { width: inset + toggleWidth, height: 29 }),
    svg("path", { d: box.open ? `M${inset} 12.5l4 4 4 -4` : `M${inset + 2} 10.5l4 4 -4 4` }),
  );
}

function heading({ box, subtitle }: Card, width: number): Child[] {
  const isCentred = box.open === undefined;
  const x = isCentred ? width / 2 : inset + toggleWidth;
  const anchor = { "text-anchor": isCentred ? "middle" : "start" };
  const place = box.open ? { x: width - inset, y: 19, "text-anchor": "end" } : { x, y: 34, ...anchor };
  return [
    toggle(box),
    svg("text", { class: "title", x, y: 19, ...anchor }, box.title),
    subtitle && svg("text", { class: "subtitle", ...place }, subtitle),
  ];
}

function labelRow(label: Label, y: number, width: number): SVGElement {
  const row = svg(
    "g",
    { class: `label ${label.kind}` },
    svg("text", { class: "key", x: inset, y }, labelKey(label)),
    label.text && svg("text", { x: width - inset, y, "text-anchor": "end" }, label.text),
  );
  if (label.source !== undefined) row.dataset.source = label.source;
  return row;
}

function badges(card: Card, width: number): Child[] {
  let right = width + 12;
  return card.badges.map((badge) => {
    right -= badge.width + 3;
    return svg(
      "g",
      { class: `badge ${badge.kind}`, transform: `translate(${right} -11)` },
      svg("rect", { width: badge.width, height: 16, rx: 8 }),
      svg("text", { x: badge.width / 2, y: 11.7, "text-anchor": "middle" }, badge.text),
    );
  });
}

function stem({ shapes }: Card, { width, height }: Size): Child[] {
  return shapes.map((shape, line) => {
    const y = height + 7 + line * lineHeight;
    const room = widthOf(shape, "small") + 6;
    return svg(
      "g",
      { class: "stem" },
      svg("rect", { x: (width - room) / 2, y, width: room, height: lineHeight - 2, rx: 4 }),
      svg("text", { x: width / 2, y: y + 11, "text-anchor": "middle" }, shape),
    );
  });
}

/** An open box has a part that lies under the edges. */
export function drawBox(card: Card, rect: Rect, depth: number): { under?: SVGGElement; over: SVGGElement } {
  const { box } = card;
  const attributes = { class: classesOf(card, depth), transform: `translate(${rect.x} ${rect.y})` };
  const labelWidth = card.corners?.left ?? rect.width;
  const labels = card.labels.map((label, line) =>
    labelRow(label, card.headHeight + (box.open ? 8 : 15) + line * lineHeight, labelWidth),
  );
  const over = svg(
    "g",
    { ...attributes, "data-id": box.id },
    svg("title", {}, box.name ?? box.title),
    ...(box.open ? [] : body(card, rect)),
    ...heading(card, rect.width),
    ...labels,
    ...stem(card, rect),
    ...badges(card, rect.width),
  );
  return {
    over,
    under: box.open ? svg("g", { ...attributes, "data-frame": box.id }, ...body(card, rect)) : undefined,
  };
}

export function drawEdge(edge: Edge, points: readonly Waypoint[], isDangling: boolean): SVGGElement {
  const end = at(points, -1);
  const kind = isDangling ? "dangling" : (edge.mark ?? (edge.value === undefined ? "ordering" : "data"));
  return svg(
    "g",
    { class: `edge ${kind}` },
    svg("title", {}, [edge.value, edge.label].filter(Boolean).join("\n")),
    // The line stops where the arrow starts.
    svg("path", { class: "line", d: pathThrough(points.with(-1, { x: end.x, y: end.y - 6 })) }),
    svg("path", { class: "arrow", d: `M${end.x} ${end.y}l-3.6 -6.5h7.2z` }),
  );
}
