import type { Counts, Mark } from "../../protocol.ts";

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function describeCounts({ error, warning }: Omit<Counts, "info">): string {
  const parts = [error && counted(error, "error"), warning && counted(warning, "warning")];
  return parts.filter(Boolean).join(", ") || "no errors";
}

export function describeChanges({
  added = [],
  removed = [],
  changed = [],
}: Partial<Record<Mark, unknown[]>>) {
  const parts = Object.entries({ added, removed, changed })
    .filter(([, nodes]) => nodes.length > 0)
    .map(([verb, nodes], index) => `${index ? nodes.length : counted(nodes.length, "node")} ${verb}`);
  return parts.join(", ") || "no node changed";
}

/** Notifications turn `[text](command:…)` into a link, and labels turn `$(name)` into an icon. */
export function inert(text: string): string {
  return text.replace(/([\]$])\(/g, "$1\u200b(");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
