import { breakable, button, type Child, html, prose } from "../dom.ts";
import type { Detail, Diagnostic, Vertex } from "../../../protocol.ts";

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

/** How something differs: the old struck out, and the new. */
export function detailRow({ aspect, key, old, new: now }: Detail): HTMLElement {
  const name = aspect === "attribute" ? (key ?? "") : `${aspect} ${key ?? ""}`;
  if (old === now)
    return pair(name, aspect === "input" || aspect === "source" ? `another ${now}` : "other values");
  return pair(name, old !== null && html("del", "", old), now !== null && html("ins", "", now));
}

/** It can be clicked if it has a place in the picture. */
export function entry(
  className: string,
  id: string | null | undefined,
  reveal: (id: string) => void,
  ...children: Child[]
): HTMLElement {
  return id ? button(className, () => reveal(id), ...children) : html("div", className, ...children);
}

export function faultText(fault: Pick<Diagnostic, "code" | "message" | "help">): Child[] {
  return [
    html("span", "code", fault.code),
    ...breakable(fault.message),
    fault.help && html("span", "help advice", ...prose(fault.help)),
  ];
}
