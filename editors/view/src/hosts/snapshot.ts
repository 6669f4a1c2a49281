import { Boxes, isGroup } from "../boxes.ts";
import type { RelayedMethod } from "../contract.ts";
import { DaemonError, noMatch, type ViewParams } from "../daemon.ts";
import type { Box, Details, Edge, Label, Matches, Picture } from "../../../protocol.ts";

export interface SnapshotData {
  /** With as much unfolded as a page can hold. */
  picture: Picture;
  /** What is open at first. */
  open: string[];
  details: Details[];
  /** How many of the model's nodes it lacks. */
  leftOut: number;
}

const mostBoxes = 600;
const mostMatches = 50;
const mostLabels = 6;

function absent(): DaemonError {
  const message = "That is not in this file. `graphlens view` without -o reaches all of the model.";
  return new DaemonError({ code: noMatch, message });
}

/** Stands in for the daemon in a page that has none. It folds one large picture into smaller ones. */
export class Snapshot {
  readonly #data: SnapshotData;
  readonly #boxes: Boxes;

  constructor(data: SnapshotData) {
    this.#data = data;
    this.#boxes = new Boxes(data.picture);
  }

  answer(method: RelayedMethod, params: ViewParams & { name?: string; text?: string }): unknown {
    if (method === "model/view") return this.#view(params);
    if (method === "model/viewSearch") return this.#search(params.text ?? "");
    const details = method === "model/viewNode" && this.#data.details.find(({ id }) => id === params.name);
    if (!details) throw absent();
    return details;
  }

  #view(params: ViewParams): Picture {
    const { picture } = this.#data;
    if (params.reveal !== undefined && !this.#boxes.get(params.reveal)) throw absent();
    const { open, cutShort } = this.#choose(params);

    const shownAs = new Map<string, Box>();
    const boxes: Box[] = [];
    for (const box of picture.boxes) {
      const holder = box.parent === undefined ? undefined : shownAs.get(box.parent);
      if (holder && !holder.open) {
        shownAs.set(box.id, holder);
      } else {
        const shown = { ...box, open: box.open === undefined ? undefined : open.has(box.id) };
        shownAs.set(box.id, shown);
        boxes.push(shown);
      }
    }
    liftLabels(picture.boxes, shownAs);
    const focus = params.reveal ?? (params.open ? undefined : picture.focus);
    return { ...picture, boxes, edges: liftEdges(picture.edges, shownAs), focus, cutShort };
  }

  #choose(params: ViewParams): { open: Set<string>; cutShort: boolean } {
    const all = this.#boxes;
    const childCounts = new Map<string | undefined, number>();
    for (const { parent } of all.all) childCounts.set(parent, (childCounts.get(parent) ?? 0) + 1);
    const { openDeeply } = params;
    const deeply = all
      .openIds()
      .filter((id) => openDeeply === "" || (openDeeply !== undefined && all.pathTo(id).includes(openDeeply)));

    const open = new Set<string>();
    let count = childCounts.get(undefined) ?? 0;
    let cutShort = false;
    const wanted = [
      ...all.pathTo(params.reveal).slice(0, -1),
      ...(params.open ?? this.#data.open),
      ...deeply,
    ];
    for (const id of new Set(wanted)) {
      const children = childCounts.get(id) ?? 0;
      if (all.get(id)?.open === false) throw absent();
      if (count + children > mostBoxes) {
        cutShort = true;
      } else if (children > 0) {
        count += children;
        open.add(id);
      }
    }
    return { open, cutShort };
  }

  #search(text: string): Matches {
    if (!text) return { total: 0, matches: [] };
    const wanted = text.toLowerCase();
    const ranks: Matches["matches"][] = [[], []];
    for (const { id, kind, op, name, inputs, outputs } of this.#data.details) {
      const own = [name, op];
      const constants = inputs.filter((input) => !input.source);
      const values = [
        ...outputs.map((port) => port.name),
        ...constants.flatMap((port) => [port.name, port.producer]),
      ];
      const hits = [...own, ...values].filter((each) => each?.toLowerCase().includes(wanted));
      const whole = hits.find((each) => each?.length === wanted.length);
      const hit = whole ?? hits[0];
      if (!hit) continue;
      const value = own.includes(hit) ? undefined : hit;
      ranks[whole ? 0 : 1]?.push({ id, title: op ?? kind, name: name ?? undefined, value });
    }
    const matches = ranks.flat();
    return { total: matches.length, matches: matches.slice(0, mostMatches) };
  }
}

/** A folded group shows the labels that stand for edges into it. */
function liftLabels(boxes: readonly Box[], shownAs: Map<string, Box>): void {
  for (const box of boxes) {
    const holder = shownAs.get(box.id);
    if (!holder || holder.id === box.id || !isGroup(holder)) continue;
    const labels: Label[] = holder.labels ?? [];
    const isNew = (label: Label) =>
      label.source !== undefined &&
      shownAs.get(label.source) !== holder &&
      !labels.some(({ key }) => key === label.key);
    holder.labels = [...labels, ...(box.labels ?? []).filter(isNew)].slice(0, mostLabels);
  }
}

function liftEdges(edges: readonly Edge[], shownAs: Map<string, Box>): Edge[] {
  const lifted = new Map<string, { edge: Edge; values: Set<string | undefined> }>();
  for (const edge of edges) {
    const from = shownAs.get(edge.from);
    const to = shownAs.get(edge.to);
    if (!from || !to || (from === to && (from.id !== edge.from || to.id !== edge.to))) continue;
    const mark = from.mark === edge.mark || to.mark === edge.mark ? edge.mark : undefined;
    const key = JSON.stringify([from.id, to.id, mark]);
    const entry = lifted.get(key) ?? { edge: { ...edge, from: from.id, to: to.id, mark }, values: new Set() };
    entry.values.add(edge.value);
    lifted.set(key, entry);
  }
  return [...lifted.values()].map(({ edge, values }) =>
    values.size > 1 ? { ...edge, label: `${edge.label ?? ""} +${values.size - 1}` } : edge,
  );
}
