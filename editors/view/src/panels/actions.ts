import type { Target } from "../contract.ts";
import type { Tensor } from "../../../protocol.ts";

/** What the panels can ask for. One that is absent is not on offer. */
export interface Actions {
  reveal: (id: string) => void;
  toggle: (id: string) => void;
  unfoldDeeply: (id: string) => void;
  showAround?: (id: string) => void;
  showGraph?: (path: string) => void;
  readTensor?: (box: string, name: string) => Promise<Tensor>;
  openText?: (target?: Target) => void;
  fixFor?: (target: string) => void;
  openSource?: (file: string, line: number) => void;
}
