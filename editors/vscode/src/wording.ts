import type { Changes, Counts } from "../../protocol.ts";
import { changeParts, counted, messageOf } from "../../view/src/wording.ts";

export { counted, messageOf };

export function describeCounts({ error, warning }: Omit<Counts, "info">): string {
  const parts = [error && counted(error, "error"), warning && counted(warning, "warning")];
  return parts.filter(Boolean).join(", ") || "no errors";
}

export function describeChanges(changes: Changes): string {
  const { added = [], removed = [], changed = [], others = [], retyped = 0, moved = 0, renamed } = changes;
  const parts = changeParts({
    added: added.length,
    removed: removed.length,
    changed: changed.length,
    otherCount: others.length,
    retyped,
    moved,
    renamedNodes: renamed?.nodes ?? 0,
    renamedValues: renamed?.values ?? 0,
  });
  return parts.join(", ") || "no difference in structure";
}

/** Notifications turn `[text](command:…)` into a link, and labels turn `$(name)` into an icon. */
export function inert(text: string): string {
  return text.replace(/([\]$])\(/g, "$1\u200b(");
}
