import { cardsOf, sketchOf } from "./canvas/cards.ts";
import { Drawing } from "./canvas/drawing.ts";
import { type Camera, Viewport } from "./canvas/viewport.ts";
import { type Daemon, DaemonError, noMatch, type ViewParams } from "./daemon.ts";
import { Layouter } from "./layout/layouter.ts";
import type { Box, Picture } from "../../protocol.ts";
import { messageOf } from "./wording.ts";

/** Which part of the model is shown. */
export type Place = Pick<ViewParams, "graph" | "open" | "around" | "radius">;

/** All that it takes to come back to a view. */
export interface Bookmark {
  place: Place;
  camera?: Camera;
  selection?: string;
}

export interface Observer {
  /** `byUser` is false where the host asked for it, or a new picture brought it about. */
  selected: (box: Box | undefined, byUser: boolean) => void;
  drawn: (drawing: Drawing) => void;
  /** The empty text takes back the last. */
  notify: (text: string, isFailure?: boolean) => void;
  moved: () => void;
}

const usualRadius = 3;

/** Fetches, lays out and shows pictures, and keeps the user's place from one to the next. */
export class Explorer {
  readonly viewport: Viewport;
  readonly #daemon: Daemon;
  readonly #observer: Observer;
  readonly #layouter = new Layouter();
  #place: Place = {};
  /** Where the user was before a neighbourhood or a function. */
  #wholeGraph: Bookmark | undefined;
  #drawing: Drawing | undefined;
  #selection: Box | undefined;
  /** What is on its way, so that a save in the meantime does not lose it. */
  #retry: (() => void) | undefined;

  constructor(daemon: Daemon, observer: Observer) {
    this.#daemon = daemon;
    this.#observer = observer;
    this.viewport = new Viewport(observer.moved);
  }

  get drawing(): Drawing | undefined {
    return this.#drawing;
  }

  get selection(): Box | undefined {
    return this.#selection;
  }

  get place(): Place {
    return this.#place;
  }

  get bookmark(): Bookmark {
    return { place: this.#place, camera: this.viewport.camera, selection: this.#selection?.id };
  }

  select(id: string | undefined, byUser = true): void {
    this.#selection = this.#drawing?.boxes.get(id);
    this.#drawing?.highlight("selected", id);
    this.#observer.selected(this.#selection, byUser);
  }

  /** Without a camera, it shows the picture's start, or what there is most reason to look at. */
  go({ place, camera, selection }: Bookmark, reveal?: string): void {
    void this.#show(place, { reveal }, (drawing) => {
      const { focus, boxes } = drawing.picture;
      this.select(selection ?? ((reveal ?? place.around) ? focus : undefined), false);
      const start = drawing.rectOf(focus ?? boxes[0]?.id);
      if (camera) this.viewport.camera = camera;
      else if (start) this.viewport.start(start);
    });
  }

  /** For a new revision, in which ids may have shifted. */
  refresh(): void {
    const before = this.#drawing;
    if (this.#retry || !before) return this.#retry?.();
    const selected = this.#selection;
    const centre = before.boxes.get(before.picture.focus);
    const place = { ...this.#place };
    if (place.around === centre?.id && centre?.name && isNamedOnce(before.picture, centre))
      place.around = centre.name;
    void this.#show(place, {}, (drawing) => {
      const isSame = (box: Box | undefined) => box?.kind === selected?.kind && box?.name === selected?.name;
      const now = [drawing.boxes.get(selected?.id), ...(selected?.name ? drawing.boxes.all : [])].find(
        isSame,
      );
      this.select(now?.id, false);
      this.#hold(before, selected?.id, now?.id);
    });
  }

  /** By id or by name. A neighbourhood moves there if it must. */
  reveal(name: string, byUser = true): void {
    const land = (drawing: Drawing, id = drawing.picture.focus) => {
      this.select(id, byUser);
      const rect = drawing.rectOf(id);
      if (rect) this.viewport.jumpTo(rect);
    };
    if (!this.#retry && this.#drawing?.boxes.get(name)) land(this.#drawing, name);
    else if (this.#place.around !== undefined) this.showAround(name);
    else void this.#show({ open: this.#openFirst(undefined) }, { reveal: name }, land);
  }

  toggle(id: string): void {
    const boxes = this.#drawing?.boxes;
    const isOpen = boxes?.get(id)?.open;
    if (!boxes || isOpen === undefined) return;
    const open = this.#openFirst(id).filter((each) => !isOpen || !boxes.pathTo(each).includes(id));
    this.#refold(id, { ...this.#place, open }, {});
  }

  /** The empty id stands for the whole picture. */
  unfoldDeeply(id: string): void {
    this.#refold(id, { ...this.#place, open: this.#openFirst(id) }, { openDeeply: id });
  }

  foldAll(): void {
    this.go({ place: { ...this.#place, open: [] } });
  }

  showAround(name: string, radius = this.#place.radius ?? usualRadius): void {
    this.#leaveWholeGraph();
    this.go({ place: { around: name, radius } });
  }

  showGraph(path: string): void {
    this.#leaveWholeGraph();
    this.go({ place: { graph: path } });
  }

  showWholeGraph(): void {
    const back = this.#wholeGraph;
    const selected =
      this.#place.around !== undefined && this.#selection?.kind === "node" ? this.#selection.id : undefined;
    this.#wholeGraph = undefined;
    if (back && (!selected || selected === back.selection)) this.go(back);
    else this.go({ place: back?.place ?? {} }, selected);
  }

  #leaveWholeGraph(): void {
    if (this.#drawing && this.#place.around === undefined && !this.#place.graph)
      this.#wholeGraph = this.bookmark;
  }

  /** The open boxes, headed by this one and those that hold it. */
  #openFirst(id: string | undefined): string[] {
    const boxes = this.#drawing?.boxes;
    return [...new Set([...(boxes?.pathTo(id) ?? []), ...(this.#place.open ?? boxes?.openIds() ?? [])])];
  }

  #refold(id: string, place: Place, params: ViewParams): void {
    const before = this.#drawing;
    void this.#show(place, params, (drawing) => {
      const kept = before?.boxes.pathTo(this.#selection?.id).findLast((each) => drawing.boxes.get(each));
      this.select(kept, false);
      const anchor = id || (kept ?? drawing.boxes.all[0]?.id);
      this.#hold(before, anchor, anchor);
      const rect = drawing.rectOf(anchor);
      if (rect) this.viewport.bringIntoSight(rect);
    });
  }

  #hold(before: Drawing | undefined, then: string | undefined, now: string | undefined): void {
    const from = before?.rectOf(then);
    const to = this.#drawing?.rectOf(now);
    if (from && to) this.viewport.hold(from, to);
    else if (before && this.#drawing)
      this.viewport.hold({ x: 0, y: 0, ...before.size }, { x: 0, y: 0, ...this.#drawing.size });
  }

  /** A later call supersedes this one, which then never ends. If it fails, the last picture stays. */
  async #show(place: Place, params: ViewParams, settle: (drawing: Drawing) => void): Promise<void> {
    this.#retry = () => void this.#show(place, params, settle);
    this.#layouter.cancel();
    document.body.dataset.state = "busy";
    try {
      const picture = await this.#daemon.ask("model/view", { ...place, ...params });
      const cards = cardsOf(picture);
      const drawing = new Drawing(picture, cards, await this.#layouter.run(sketchOf(picture, cards)));
      this.#retry = undefined;
      this.#drawing = drawing;
      this.#place = placeAfter(place, params, drawing);
      this.viewport.show(drawing.element, drawing.size);
      this.#observer.notify(
        picture.cutShort ? "Only so much is drawn at once: some of it stays folded or left out." : "",
      );
      this.#observer.drawn(drawing);
      settle(drawing);
      document.body.dataset.state = "drawn";
    } catch (error) {
      const isGone = error instanceof DaemonError && error.code === noMatch;
      // With no picture yet, a name that the model has lost must not keep the model from being shown.
      if (isGone && !this.#drawing && (place.around ?? place.graph ?? params.reveal)) {
        this.go({ place: {} });
        return;
      }
      if (isGone) this.#retry = undefined;
      this.#observer.notify(messageOf(error), true);
      document.body.dataset.state = "failed";
    }
  }
}

function isNamedOnce(picture: Picture, box: Box): boolean {
  return picture.boxes.every((other) => other === box || other.name !== box.name);
}

/** Until the user folds or unfolds something, the daemon chooses anew for each revision. */
function placeAfter(place: Place, params: ViewParams, { picture, boxes }: Drawing): Place {
  const graph = place.around === undefined && picture.graph !== "main" ? picture.graph : undefined;
  if (!place.open && params.reveal === undefined) return { ...place, graph };
  const first = [...boxes.pathTo(picture.focus), ...(place.open ?? [])].filter((id) => boxes.get(id)?.open);
  return { ...place, graph, open: [...new Set([...first, ...boxes.openIds()])] };
}
