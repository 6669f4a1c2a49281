import { arrange } from "./arrange.ts";
import type { Sketch } from "./geometry.ts";

addEventListener("message", (event: MessageEvent<Sketch>) => postMessage(arrange(event.data)));
