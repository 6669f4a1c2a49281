// What clicks on the picture and keys do.
import { isVertex } from "./boxes.ts";
import type { Direction } from "./canvas/drawing.ts";
import type { Explorer } from "./explorer.ts";

export interface Commands {
  search: () => void;
  showAround?: (id: string) => void;
  stepThroughFindings: (step: 1 | -1) => void;
  back: () => void;
  help: () => void;
}

export const zoomStep = 1.25;
const panStep = 120;

function closest(event: Event, selector: string): SVGElement | null {
  return event.target instanceof Element ? event.target.closest<SVGElement>(selector) : null;
}

export function bindPointer(explorer: Explorer): void {
  const { viewport } = explorer;
  const boxAt = (event: Event) => closest(event, "[data-id]")?.dataset.id;
  // The first click of a double click may open the side panel, and so move what is under the pointer.
  let clicked: string | undefined;
  viewport.element.addEventListener("click", (event) => {
    if (viewport.hasDragged || event.detail > 1) return;
    const id = boxAt(event);
    const source = closest(event, "[data-source]")?.dataset.source;
    const isToggle = id !== undefined && closest(event, ".toggle") !== null;
    clicked =
      isToggle || source !== undefined ? undefined : (id ?? closest(event, "[data-frame]")?.dataset.frame);
    if (source !== undefined) explorer.reveal(source);
    else if (!isToggle) explorer.select(id);
    else if (event.shiftKey) explorer.unfoldDeeply(id);
    else explorer.toggle(id);
  });
  viewport.element.addEventListener("dblclick", () => {
    if (clicked !== undefined) explorer.toggle(clicked);
  });
  viewport.element.addEventListener("pointerover", (event) =>
    explorer.drawing?.highlight("hovered", boxAt(event)),
  );
}

function move(explorer: Explorer, direction: Direction): void {
  const { drawing, selection } = explorer;
  const next = selection
    ? drawing?.neighbour(selection.id, direction)
    : (drawing?.picture.focus ?? drawing?.boxes.all[0]?.id);
  const rect = drawing?.rectOf(next);
  if (!rect) return;
  explorer.select(next);
  explorer.viewport.bringIntoSight(rect);
}

function actionFor(event: KeyboardEvent, explorer: Explorer, commands: Commands): (() => void) | undefined {
  const { viewport, selection } = explorer;
  if (event.ctrlKey || event.metaKey || event.altKey)
    return event.key === "f" && !event.altKey ? commands.search : undefined;
  const arrow = (direction: Direction, x: number, y: number) => () =>
    event.shiftKey ? viewport.pan(x * panStep, y * panStep) : move(explorer, direction);
  const on = (id: string | undefined, act?: (id: string) => void) => (id && act ? () => act(id) : undefined);
  const fold = (id: string) => (event.shiftKey ? explorer.unfoldDeeply(id) : explorer.toggle(id));
  const actions: Record<string, (() => void) | undefined> = {
    ArrowUp: arrow("up", 0, 1),
    ArrowDown: arrow("down", 0, -1),
    ArrowLeft: arrow("left", 1, 0),
    ArrowRight: arrow("right", -1, 0),
    PageUp: () => viewport.pan(0, 4 * panStep),
    PageDown: () => viewport.pan(0, -4 * panStep),
    "+": () => viewport.zoom(zoomStep),
    "=": () => viewport.zoom(zoomStep),
    "-": () => viewport.zoom(1 / zoomStep),
    "0": () => viewport.fit(),
    "/": commands.search,
    "?": commands.help,
    Enter: event.target instanceof HTMLButtonElement ? undefined : on(selection?.id, fold),
    Backspace: on(selection?.open ? selection.id : selection?.parent, (id) => explorer.toggle(id)),
    n: selection && isVertex(selection) ? on(selection.id, commands.showAround) : undefined,
    e: () => commands.stepThroughFindings(1),
    E: () => commands.stepThroughFindings(-1),
    Escape: commands.back,
  };
  return actions[event.key];
}

export function bindKeys(explorer: Explorer, commands: Commands): void {
  addEventListener("keydown", (event) => {
    const action =
      event.target instanceof HTMLInputElement ? undefined : actionFor(event, explorer, commands);
    if (!action) return;
    event.preventDefault();
    action();
  });
}
