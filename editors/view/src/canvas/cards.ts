// What is written on each box, and how much room that takes.
import { isGroup } from "../boxes.ts";
import type { Corners, Size, Sketch } from "../layout/geometry.ts";
import type { Box, Label, Picture } from "../../../protocol.ts";
import { counted } from "../wording.ts";

export const inset = 11;
export const lineHeight = 16;
/** For the sign that says that a box folds. */
export const toggleWidth = 17;
const mostShapes = 3;
const heatLevels = 5;

// As in styles/picture.css.
const fonts = { title: "600 13px", small: "11px", badge: "600 10.5px" };
const ruler = document.createElement("canvas").getContext("2d");

export function widthOf(text: string, font: keyof typeof fonts): number {
  if (!ruler) return 8 * text.length;
  ruler.font = `${fonts[font]} system-ui, sans-serif`;
  return Math.ceil(ruler.measureText(text).width);
}

export interface Badge {
  kind: string;
  text: string;
  width: number;
}

export interface Card extends Size {
  box: Box;
  /** A frame has its subtitle in the corner opposite its title, and the others under it. */
  subtitle: string;
  /** Of the title and the subtitle; labels come under that. */
  headHeight: number;
  labels: Label[];
  badges: Badge[];
  heatLevel: number;
  /** What is written on the edges that leave it. */
  shapes: string[];
  corners?: Corners;
}

export function labelKey(label: Label): string {
  return label.kind === "shared" || label.kind === "outside" ? `↑ ${label.key}` : label.key;
}

function badgesOf(box: Box): Badge[] {
  if (box.open && isGroup(box)) return [];
  const badges: Badge[] = [];
  const add = (kind: string, text: string) => badges.push({ kind, text, width: widthOf(text, "badge") + 12 });
  if (box.errors) add("error", counted(box.errors, "error"));
  else if (box.warnings) add("warning", counted(box.warnings, "warning"));
  const calls = box.failingCalls ?? box.doubtfulCalls;
  if (calls && !box.errors) {
    const kind = box.failingCalls ? "error" : "warning";
    add(kind, box.open === undefined ? `${kind} inside` : counted(calls, "faulty call"));
  }
  if (box.mark) {
    add(box.mark, box.mark);
    const inside = (box.removed ?? 0) - 1;
    if (box.mark === "removed" && inside > 0) add("removed", `−${inside} inside`);
  } else if (box.open === false) {
    if (box.added) add("added", `+${box.added}`);
    if (box.removed) add("removed", `−${box.removed}`);
    if (box.changed) add("changed", `~${box.changed}`);
  }
  return badges;
}

/** From 1 to `heatLevels`, against the hottest box that is drawn; 0 for a box that has no share. */
export function heatScale({ boxes }: Picture): (box: Box) => number {
  const hottest = Math.max(...boxes.map(({ open, heat = 0 }) => (open ? 0 : heat)));
  // The root keeps small shares apart.
  return ({ heat, open }) => (heat && !open ? Math.ceil(heatLevels * Math.sqrt(heat / hottest)) : 0);
}

function cardOf(box: Box, shapes: string[], heatLevel: number): Card {
  const isFrame = box.open === true;
  const subtitle =
    (isFrame && isGroup(box) ? (box.heatText ?? box.subtitle?.split(" · ")[0]) : box.subtitle) ?? "";
  const labels: Label[] = [
    ...(box.heatText && !isFrame ? [{ kind: "heat", key: box.heatText }] : []),
    ...(box.labels ?? []),
  ];
  const badges = badgesOf(box);
  const indent = box.open === undefined ? 0 : toggleWidth;
  const title = widthOf(box.title, "title");
  const small = widthOf(subtitle, "small");
  const rows = labels.map(
    (label) => widthOf(labelKey(label), "small") + (label.text ? 12 + widthOf(label.text, "small") : 0),
  );
  const badgeWidth = badges.reduce((sum, { width }) => sum + width + 3, 0);
  const headHeight = subtitle && !isFrame ? 43 : 29;
  const height = headHeight + (labels.length > 0 ? labels.length * lineHeight + 7 : 0);
  const card = { box, subtitle, headHeight, labels, badges, heatLevel, shapes };
  if (isFrame) {
    const left = Math.max(indent + title, ...rows) + 2 * inset;
    const right = Math.max(small + 2 * inset, badgeWidth);
    return { ...card, corners: { left, right }, width: left + right - inset, height: height - 4 };
  }
  // Badges hang over the corner, and must leave the arrows in the middle free.
  const width = Math.max(48, indent + Math.max(title, small), ...rows, 2 * badgeWidth - 8) + 2 * inset;
  return { ...card, width, height };
}

export function cardsOf(picture: Picture): Card[] {
  const shapes = new Map<string, Set<string>>();
  for (const { from, label } of picture.edges) {
    if (label) shapes.set(from, (shapes.get(from) ?? new Set<string>()).add(label));
  }
  const heatLevelOf = heatScale(picture);
  return picture.boxes.map((box) => {
    // An input has its shape written in it.
    const told = box.kind === "input" ? [] : [...(shapes.get(box.id) ?? [])].slice(0, mostShapes);
    if (box.hiddenReaders) told.push(`↓ ${counted(box.hiddenReaders, "more reader")}`);
    return cardOf(box, told, heatLevelOf(box));
  });
}

export function sketchOf(picture: Picture, cards: readonly Card[]): Sketch {
  const positions = new Map(picture.boxes.map(({ id }, position) => [id, position]));
  return {
    boxes: cards.map(({ box, width, height, shapes, corners }) => ({
      parent: box.parent === undefined ? undefined : positions.get(box.parent),
      isSource: box.kind === "missing",
      width,
      height,
      corners,
      stem: {
        width: Math.max(0, ...shapes.map((shape) => widthOf(shape, "small"))),
        height: shapes.length > 0 ? shapes.length * lineHeight + 5 : 0,
      },
    })),
    edges: picture.edges.map(({ from, to }) => ({
      from: positions.get(from) ?? 0,
      to: positions.get(to) ?? 0,
    })),
  };
}
