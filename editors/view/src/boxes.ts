import type { Target } from "./contract.ts";
import type { Box, Picture } from "../../protocol.ts";

/** A picture's boxes as a tree. */
export class Boxes {
  readonly all: readonly Box[];
  readonly #byId: Map<string, Box>;

  constructor(picture: Pick<Picture, "boxes">) {
    this.all = picture.boxes;
    this.#byId = new Map(picture.boxes.map((box) => [box.id, box]));
  }

  get(id: string | undefined): Box | undefined {
    return id === undefined ? undefined : this.#byId.get(id);
  }

  /** The ids of the box and of all that hold it, outermost first. */
  pathTo(id: string | undefined): string[] {
    const path = [];
    for (let box = this.get(id); box; box = this.get(box.parent)) path.unshift(box.id);
    return path;
  }

  openIds(): string[] {
    return this.all.filter((box) => box.open).map((box) => box.id);
  }
}

export function isGroup(box: Box): boolean {
  return box.kind === "scope" || box.kind === "run" || box.kind === "graph";
}

/** What the box is in the model on disk, if it is anything. */
export function targetOf(box: Box): Target | undefined {
  if (box.id.startsWith("removed:")) return undefined;
  if (box.kind === "input" || box.kind === "output") return { value: box.name };
  return box.kind === "node" && !box.id.includes(":") ? { nodeId: box.id } : undefined;
}

/** Whether the daemon knows it by its id. */
export function isVertex(box: Box): boolean {
  return !isGroup(box) && box.kind !== "missing";
}
