// The chips in the top bar, which say what is being shown.
import type { Comparison } from "../contract.ts";
import { button, type Child, html, iconButton } from "../dom.ts";
import type { Picture } from "../../../protocol.ts";
import { counted } from "../wording.ts";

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

export function comparisonChip(
  picture: Picture,
  comparison: Comparison,
  list: () => void,
  leave?: () => void,
): Child {
  const { added = 0, removed = 0, changed = 0, different = false } = picture.comparison ?? {};
  const counts = [
    added > 0 && html("span", "count added", `+${added}`),
    removed > 0 && html("span", "count removed", `−${removed}`),
    changed > 0 && html("span", "count changed", `~${changed}`),
    !different && html("span", "note", "no change"),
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
