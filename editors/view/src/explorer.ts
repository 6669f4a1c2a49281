import { type Bookmark, cameraAgain, findAgain, landmarkOf, landmarksIn, type Place } from "./bookmark.ts";
import { cardsOf, sketchOf } from "./canvas/cards.ts";
import { Drawing } from "./canvas/drawing.ts";
import { Viewport } from "./canvas/viewport.ts";
import { noModel } from "./contract.ts";
import { type Daemon, DaemonError, noMatch, type ViewParams } from "./daemon.ts";
import { Layouter } from "./layout/layouter.ts";
import type { Box } from "../../protocol.ts";
import { messageOf } from "./wording.ts";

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
  /** Whether the picture may no longer be true of the model. */
  #isStale = false;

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
    const drawing = this.#drawing;
    const selection = landmarkOf(drawing, this.#selection?.id);
    return {
      place: this.#place,
      save: drawing?.picture.save,
      camera: this.viewport.camera,
      selection,
      centre: drawing?.boxes.get(this.#place.around)?.name,
      landmarks: drawing && landmarksIn(drawing, this.viewport.sight, selection),
    };
  }

  select(id: string | undefined, byUser = true): void {
    this.#selection = this.#drawing?.boxes.get(id);
    this.#drawing?.highlight("selected", id);
    this.#observer.selected(this.#selection, byUser);
  }

  /** Without a camera, it shows the picture's start, or what there is most reason to look at. */
  go(bookmark: Bookmark, reveal?: string): void {
    const { place, save } = bookmark;
    const isNamed = reveal !== undefined || (place.around !== undefined && !bookmark.camera);
    // With no picture yet, a name that the model has lost must not keep the model from being shown.
    const mayBeLost = save !== undefined || !this.#drawing;
    void this.#show(
      place,
      { reveal, since: save },
      (drawing) => this.#restore(drawing, bookmark, isNamed ? drawing.picture.focus : undefined),
      mayBeLost ? () => this.#goByNames(bookmark) : undefined,
    );
  }

  /** For a new save, or another question about the model. */
  refresh(): void {
    this.#isStale = true;
    if (this.#retry || !this.#drawing) return this.#retry?.();
    void this.#show(this.#place, this.#since, (drawing, left) => this.#restore(drawing, left));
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
    else
      void this.#show({ open: this.#openFirst(undefined) }, { reveal: name, ...this.#since }, (drawing) =>
        land(drawing),
      );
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
    const isSameSave = back?.save === this.#drawing?.picture.save;
    this.#wholeGraph = undefined;
    if (back && (!selected || (isSameSave && selected === back.selection?.id))) this.go(back);
    else this.go({ place: isSameSave && back ? back.place : { open: scopesOf(back?.place) } }, selected);
  }

  get #since(): ViewParams {
    return { since: this.#drawing?.picture.save };
  }

  #restore(drawing: Drawing, bookmark: Bookmark, named?: string): void {
    const { focus, boxes } = drawing.picture;
    this.select(named ?? findAgain(drawing, bookmark.selection, bookmark.save)?.id, false);
    const camera = named === undefined ? cameraAgain(drawing, bookmark) : undefined;
    const start = drawing.rectOf(focus ?? boxes[0]?.id);
    if (camera) this.viewport.camera = camera;
    else if (start) this.viewport.start(start);
  }

  /** Where the daemon cannot follow the bookmark's ids, as after several saves at once. */
  #goByNames(bookmark: Bookmark): void {
    const { place, centre, selection, landmarks = [] } = bookmark;
    const restore = (drawing: Drawing) => this.#restore(drawing, bookmark);
    const open = scopesOf(place);
    const toWholeGraph = () =>
      void this.#show({ open }, {}, (drawing) => {
        restore(drawing);
        if (place.around ?? place.graph) this.#observer.notify("What was shown is no longer in the model.");
      });
    if (place.around === undefined) {
      const reveal = [selection, ...landmarks].find((each) => each?.kind === "node")?.name;
      void this.#show({ graph: place.graph, open }, { reveal }, restore, toWholeGraph);
    } else if (centre) {
      void this.#show({ around: centre, radius: place.radius }, {}, restore, toWholeGraph);
    } else {
      toWholeGraph();
    }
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
    void this.#show(place, { ...params, ...this.#since }, (drawing, left) => {
      const again = (each: string | undefined) => findAgain(drawing, landmarkOf(before, each), left.save);
      const keptId = before?.boxes.pathTo(left.selection?.id).findLast(again);
      this.select(again(keptId)?.id, false);
      const anchor = id || left.landmarks?.find((each) => again(each.id))?.id;
      const from = before?.rectOf(anchor);
      const to = again(anchor)?.rect;
      if (from && to) this.viewport.hold(from, to);
      if (to) this.viewport.bringIntoSight(to);
    });
  }

  /**
   * A later call supersedes this one, which then never ends. `settle` is also given the view that was left.
   * If it fails, the last picture stays, unless a name was not found and there is `otherwise` to try.
   */
  async #show(
    place: Place,
    params: ViewParams,
    settle: (drawing: Drawing, left: Bookmark) => void,
    otherwise?: () => void,
  ): Promise<void> {
    this.#retry = () => void this.#show(place, params, settle, otherwise);
    this.#layouter.cancel();
    document.body.dataset.state = "busy";
    try {
      const picture = await this.#daemon.ask("model/view", { ...place, ...params });
      const cards = cardsOf(picture);
      const drawing = new Drawing(picture, cards, await this.#layouter.run(sketchOf(picture, cards)));
      const left = this.bookmark;
      this.#retry = undefined;
      this.#isStale = false;
      this.#drawing = drawing;
      this.#place = placeAfter(place, drawing);
      this.viewport.show(drawing.element, drawing.size);
      document.body.classList.remove("stale");
      this.#observer.notify(
        picture.cutShort ? "Only so much is drawn at once: some of it stays folded or left out." : "",
      );
      this.#observer.drawn(drawing);
      settle(drawing, left);
      document.body.dataset.state = "drawn";
    } catch (error) {
      const code = error instanceof DaemonError ? error.code : undefined;
      if (code === noMatch && (otherwise || (this.#isStale && params.since !== undefined))) {
        if (otherwise) otherwise();
        else this.#goByNames(this.bookmark);
        return;
      }
      if (code === noMatch) this.#retry = undefined;
      document.body.classList.toggle("stale", this.#isStale);
      this.#observer.notify(messageOf(error), code !== noModel);
      document.body.dataset.state = "failed";
    }
  }
}

/** Of all ids, only those of scopes mean the same in any save. */
function scopesOf(place: Place | undefined): string[] | undefined {
  const scopes = place?.open?.filter((id) => id.startsWith("scope:"));
  return scopes?.length ? scopes : undefined;
}

/** What is open stays open, whoever opened it. The latest to be opened come first, in case not all fit. */
function placeAfter(place: Place, { picture, boxes }: Drawing): Place {
  const graph = place.around === undefined && picture.graph !== "main" ? picture.graph : undefined;
  const around = place.around === undefined ? undefined : (picture.focus ?? place.around);
  const wanted = (place.open ?? []).map((id) => picture.followed?.[id] ?? id);
  const first = [...boxes.pathTo(picture.focus), ...wanted].filter((id) => boxes.get(id)?.open);
  return { ...place, graph, around, open: [...new Set([...first, ...boxes.openIds()])] };
}
