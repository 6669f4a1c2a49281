// What the side panel says of the whole picture.
import { button, type Child, html } from "../dom.ts";
import type { Picture } from "../../../protocol.ts";
import { faultText, pair } from "./parts.ts";

function rest(total: number, listed: number, advice: string): Child {
  return (
    total > listed && html("p", "note", `And ${(total - listed).toLocaleString("en-US")} more. ${advice}`)
  );
}

export function faultList({ faults, counts }: Picture, reveal: (id: string) => void): Child[] {
  return [
    faults.length === 0 && html("p", "note", "No faults were found."),
    ...faults.map((fault) => {
      const { id } = fault;
      const className = `fault ${fault.severity}`;
      return id
        ? button(className, () => reveal(id), ...faultText(fault))
        : html("div", className, ...faultText(fault));
    }),
    rest(counts.error + counts.warning + counts.info, faults.length, "`graphlens check` lists them all."),
  ];
}

export function changeList({ comparison }: Picture, reveal: (id: string) => void): Child[] {
  if (!comparison) return [];
  const { changes, added, removed, changed, different } = comparison;
  const nothing = different ? "No node changes; the text diff shows what does." : "Nothing changes.";
  return [
    changes.length === 0 && html("p", "note", nothing),
    ...changes.map(({ id, mark, title, name }) =>
      button(
        `change ${mark}`,
        () => reveal(id),
        html("span", "code", mark),
        html("b", "", title),
        ` ${name ?? ""}`,
      ),
    ),
    rest(added + removed + changed, changes.length, "The text diff has them all."),
  ];
}

export function keyList(): Child[] {
  return Object.entries({
    "Drag, wheel": "Pan",
    "Ctrl + wheel, + −": "Zoom",
    "0": "Fit the whole picture",
    "/": "Search",
    "↑ ↓": "Follow an edge",
    "← →": "Go to the box beside",
    "Shift + arrows": "Pan",
    "Enter, double click": "Fold or unfold",
    "Shift + Enter": "Unfold all inside",
    Backspace: "Fold the group around",
    N: "Show the neighbourhood",
    "E, Shift + E": "Next or previous fault or change",
    Esc: "Close this panel, or leave a neighbourhood",
  }).map(([keys, effect]) => {
    const row = pair(keys, effect);
    row.classList.add("keys");
    return row;
  });
}
