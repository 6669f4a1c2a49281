// How a view is found again: after a save, a reload, or a visit to a neighbourhood.
import type { Drawing } from "./canvas/drawing.ts";
import type { Camera } from "./canvas/viewport.ts";
import type { ViewParams } from "./daemon.ts";
import type { Rect } from "./layout/geometry.ts";
import type { Box } from "../../protocol.ts";

/** Which part of the model is shown. */
export type Place = Pick<ViewParams, "graph" | "open" | "around" | "radius">;

/** A box, and where it was drawn. */
export interface Landmark extends Pick<Box, "id" | "kind" | "name"> {
  rect: Rect;
}

export interface Bookmark {
  place: Place;
  /** The save of the model that its ids are of. */
  save?: string;
  camera?: Camera;
  selection?: Landmark;
  /** The name of a neighbourhood's centre. */
  centre?: string;
  /** The first of these that is still there is to stay where it is on the screen. */
  landmarks?: Landmark[];
}

const mostLandmarks = 40;

export function landmarkOf(drawing: Drawing | undefined, id: string | undefined): Landmark | undefined {
  const box = drawing?.boxes.get(id);
  const rect = drawing?.rectOf(id);
  return box && rect && { id: box.id, kind: box.kind, name: box.name, rect };
}

/** The selection if it is in sight, and then the boxes nearest to the middle of the window. */
export function landmarksIn(drawing: Drawing, sight: Rect, selection: Landmark | undefined): Landmark[] {
  const offsets = ({ rect }: Landmark) => ({
    x: Math.abs(rect.x + rect.width / 2 - sight.x - sight.width / 2),
    y: Math.abs(rect.y - sight.y - sight.height / 2),
  });
  const distance = (landmark: Landmark) => Math.hypot(offsets(landmark).x, offsets(landmark).y);
  const nearest = drawing.boxes.all
    .flatMap((box) => (box.open ? [] : (landmarkOf(drawing, box.id) ?? [])))
    .sort((a, b) => distance(a) - distance(b))
    .slice(0, mostLandmarks);
  const isInSight =
    selection && offsets(selection).x < sight.width / 2 && offsets(selection).y < sight.height / 2;
  return isInSight ? [selection, ...nearest] : nearest;
}

/** Ids are positions, so a save may give one to another node. The daemon's matching says which box is meant. */
export function findAgain(drawing: Drawing, landmark: Landmark | undefined, save: string | undefined) {
  if (!landmark) return undefined;
  const { picture, boxes } = drawing;
  const isAlike = (box: Box) => box.kind === landmark.kind && box.name === landmark.name;
  const isOfFile = !/^(added|removed|missing):/.test(landmark.id);
  if (picture.followed && isOfFile) return landmarkOf(drawing, picture.followed[landmark.id]);
  const sameId = picture.save === save ? boxes.get(landmark.id) : undefined;
  if (sameId && isAlike(sameId)) return landmarkOf(drawing, sameId.id);
  const namesakes = landmark.name ? boxes.all.filter(isAlike) : [];
  return namesakes.length === 1 ? landmarkOf(drawing, namesakes[0]?.id) : undefined;
}

/** The bookmark's camera, moved with its landmark. Nothing if the picture has none of them. */
export function cameraAgain(
  drawing: Drawing,
  { camera, landmarks = [], save }: Bookmark,
): Camera | undefined {
  for (const landmark of landmarks) {
    const from = landmark.rect;
    const to = findAgain(drawing, landmark, save)?.rect;
    if (!camera || !to) continue;
    const { x, y, scale } = camera;
    return {
      x: x + (from.x - to.x + (from.width - to.width) / 2) * scale,
      y: y + (from.y - to.y) * scale,
      scale,
    };
  }
  return undefined;
}
