// The chips in the top bar, which say what is being shown.
import type { Comparison } from "../contract.ts";
import { button, type Child, html, iconButton } from "../dom.ts";
import type { Picture, PictureComparison } from "../../../protocol.ts";
import { changeParts, counted } from "../wording.ts";

export function faultChip({ counts }: Picture, list: () => void): Child {
  const parts = [
    counts.error > 0 && html("span", "count error", counted(counts.error, "error")),
    counts.warning > 0 && html("span", "count warning", counted(counts.warning, "warning")),
    counts.info > 0 && html("span", "count info", counted(counts.info, "note")),
  ];
  return parts.some(Boolean) && button("chip faults", list, ...parts);
}

function nameOf(comparison: Comparison): string {
  if ("passes" in comparison) return `Preview of ${comparison.passes.join(", ")}`;
  return "oldPath" in comparison
    ? `Against ${comparison.oldPath.replace(/^.*\//, "")}`
    : "Against the save before";
}

/** Where no node is added, removed or changed. */
function remarkOn(comparison: PictureComparison): string | undefined {
  const [first] = changeParts(comparison);
  if (first ?? comparison.skipped.some(({ refused }) => refused)) return first;
  return comparison.uncomparedWeights > 0 ? "same structure, weights not compared" : "no change";
}

/** Says what is being asked of the model, and opens the answer. */
export function questionChip(
  content: Child[],
  list: () => void,
  leaveLabel: string,
  leave?: () => void,
): Child {
  return html(
    "span",
    "chip question",
    button("", list, ...content),
    leave && iconButton("close", leaveLabel, leave),
  );
}

export function leftOutChip(leftOut: number): Child {
  const chip = html("span", "chip note", `${counted(leftOut, "node")} left out of this file`);
  chip.title = "graphlens view without -o reaches all of the model.";
  return leftOut > 0 && chip;
}

export function comparisonChip(
  picture: Picture,
  comparison: Comparison,
  list: () => void,
  leave?: () => void,
): Child {
  const found = picture.comparison;
  const { added = 0, removed = 0, changed = 0 } = found ?? {};
  const remark = found && added + removed + changed === 0 && remarkOn(found);
  const counts = [
    added > 0 && html("span", "count added", `+${added}`),
    removed > 0 && html("span", "count removed", `−${removed}`),
    changed > 0 && html("span", "count changed", `~${changed}`),
    remark && html("span", "note", remark),
    found?.skipped.some(({ refused }) => refused) && html("span", "count warning", "did not run"),
  ];
  return html(
    "span",
    "chip comparison",
    button("", list, html("span", "name", nameOf(comparison)), ...counts),
    leave && iconButton("close", "Leave the comparison", leave),
  );
}

export function neighbourhoodChip(
  name: string,
  radius: number,
  resize: (radius: number) => void,
  leave: () => void,
): Child {
  const narrower = iconButton("minus", "Show less around it", () => resize(radius - 1));
  narrower.disabled = radius <= 1;
  return html(
    "span",
    "chip neighbourhood",
    html("span", "name", `Around ${name}`),
    narrower,
    counted(radius, "step"),
    iconButton("plus", "Show more around it", () => resize(radius + 1)),
    iconButton("close", "Show the whole graph", leave),
  );
}

export function functionChip(path: string, leave: () => void): Child {
  return html(
    "span",
    "chip",
    html("span", "name", `Function ${path}`),
    iconButton("close", "Show the main graph", leave),
  );
}
