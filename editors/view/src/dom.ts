// Every element is made here, and every string that is put into one is a text node.

export type Child = Node | string | false | null | undefined;

function present(children: Child[]): (Node | string)[] {
  return children.filter((child): child is Node | string => Boolean(child));
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className = "",
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...present(children));
  return element;
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string | number> = {},
  ...children: Child[]
): SVGElementTagNameMap[Tag] {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...present(children));
  return element;
}

export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren(...present(children));
}

/** A name or a path, which may then wrap between its parts. */
export function breakable(text: string): Child[] {
  return text.split(/(?<=[/_])/).flatMap((part) => [part, html("wbr")]);
}

/** Advice, in which code stands between backticks. */
export function prose(text: string): Child[] {
  return text.split(/`([^`]+)`/).map((part, at) => (at % 2 === 1 ? html("code", "", part) : part));
}

export function button(className: string, action: () => void, ...children: Child[]): HTMLButtonElement {
  const element = html("button", className, ...children);
  element.addEventListener("click", action);
  return element;
}

const icons = {
  close: "M4 4l8 8M12 4l-8 8",
  plus: "M8 3v10M3 8h10",
  minus: "M3 8h10",
  fit: "M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4",
  unfold: "M4.5 5.5L8 2l3.5 3.5M4.5 10.5L8 14l3.5-3.5",
  fold: "M4.5 2.5L8 6l3.5-3.5M4.5 13.5L8 10l3.5 3.5",
  save: "M8 2v8M4.5 7L8 10.5 11.5 7M3 13.5h10",
  text: "M3 4h10M3 8h10M3 12h6",
  theme: "M13 9.5A5.5 5.5 0 0 1 6.5 3 5.5 5.5 0 1 0 13 9.5z",
  search: "M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0zM10.5 10.5L14 14",
  help: "M5.5 6a2.5 2.5 0 1 1 3.7 2.2C8.4 8.6 8 9 8 10M8 12.8v.2",
};

export function icon(name: keyof typeof icons): SVGSVGElement {
  return svg(
    "svg",
    { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" },
    svg("path", { d: icons[name] }),
  );
}

export function iconButton(name: keyof typeof icons, label: string, action: () => void): HTMLButtonElement {
  const element = button("tool", action, icon(name));
  element.title = element.ariaLabel = label;
  return element;
}
