// What the side panel says of the whole picture.
import { type Child, html, prose } from "../dom.ts";
import type { Picture, PictureComparison } from "../../../protocol.ts";
import { changeParts, counted } from "../wording.ts";
import { detailRow, entry, faultText, pair, section } from "./parts.ts";

export function rest(total: number, listed: number, advice: string): Child {
  const more = (total - listed).toLocaleString("en-US");
  return total > listed && html("p", "note", `And ${more} more. `, ...prose(advice));
}

export function faultList({ faults, counts }: Picture, reveal: (id: string) => void): Child[] {
  return [
    faults.length === 0 && html("p", "note", "No faults were found."),
    ...faults.map((fault) => entry(`fault ${fault.severity}`, fault.id, reveal, ...faultText(fault))),
    rest(counts.error + counts.warning + counts.info, faults.length, "`graphlens check` lists them all."),
  ];
}

function verdictOf(comparison: PictureComparison): string {
  const parts = changeParts(comparison).join(", ");
  if (comparison.different) return `${parts}.`;
  if (parts) return `No difference in structure: ${parts}.`;
  if (comparison.skipped.some(({ refused }) => refused)) return "";
  return comparison.uncomparedWeights > 0 ? "No difference in structure." : "Nothing changes.";
}

export function changeList({ comparison }: Picture, reveal: (id: string) => void): Child[] {
  if (!comparison) return [];
  const { changes, others, skipped, added, removed, changed, otherCount, uncomparedWeights } = comparison;
  const listed = changes.reduce((sum, { removedInside = 0 }) => sum + 1 + removedInside, 0);
  const verdict = verdictOf(comparison);
  const otherEntries = (areWeights: boolean) =>
    others
      .filter(({ kind }) => (kind === "weight") === areWeights)
      .map(({ id, change, kind, name, details }) =>
        entry(
          `change ${change}`,
          id,
          reveal,
          html("span", "code", change),
          html("b", "", kind),
          ` ${name}`,
          ...details.map(detailRow),
        ),
      );
  return [
    verdict && html("p", "verdict", verdict),
    uncomparedWeights > 0 &&
      html("p", "note", `The values of ${counted(uncomparedWeights, "large weight")} were not compared.`),
    ...skipped
      .filter(({ refused }) => refused)
      .map(({ pass, reason }) =>
        html("div", "fault warning", html("span", "code", `${pass} did not run`), reason),
      ),
    section("Interface", otherEntries(false)),
    section("Nodes", [
      ...changes.map(({ id, mark, title, name, removedInside }) =>
        entry(
          `change ${mark}`,
          id,
          reveal,
          html("span", "code", mark),
          html("b", "", title),
          ` ${name ?? ""}`,
          removedInside !== undefined &&
            html("span", "help", `${counted(removedInside, "node")} removed inside it`),
        ),
      ),
      rest(added + removed + changed, listed, "The text diff has them all."),
    ]),
    section("Weights", otherEntries(true)),
    rest(
      otherCount,
      others.filter(({ change }) => change !== "renamed").length,
      "The text diff has them all.",
    ),
    section(
      "Skipped",
      skipped
        .filter(({ refused }) => !refused)
        .map(({ pass, nodeId, reason }) =>
          entry("change info", nodeId, reveal, html("span", "code", pass), reason),
        ),
    ),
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
