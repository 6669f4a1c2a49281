import { breakable, button, type Child, html } from "../dom.ts";
import type { Diagnostic, Vertex } from "../../../protocol.ts";

/** Nothing if it has no rows. */
export function section(title: string, rows: Child[]): Child {
  return rows.some(Boolean) && html("section", "", html("h3", "", title), ...rows);
}

export function pair(key: string, ...value: Child[]): HTMLElement {
  return html(
    "div",
    "pair",
    html("span", "key", key),
    html("span", "value", ...value.flatMap((part) => (typeof part === "string" ? breakable(part) : part))),
  );
}

export function linkTo(brief: Vertex, reveal: (id: string) => void, prefix = ""): HTMLElement {
  return button(
    "link",
    () => reveal(brief.id),
    prefix,
    html("b", "", brief.title),
    ...breakable(` ${brief.name ?? brief.id}`),
  );
}

export function faultText(fault: Pick<Diagnostic, "code" | "message" | "help">): Child[] {
  return [
    html("span", "code", fault.code),
    ...breakable(fault.message),
    fault.help && html("span", "help", fault.help),
  ];
}
