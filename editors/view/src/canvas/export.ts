import { svg } from "../dom.ts";
import type { Drawing } from "./drawing.ts";

const paint = ["fill", "stroke", "stroke-width", "stroke-dasharray", "stroke-linecap", "stroke-linejoin"];
const lettering = ["font-size", "font-weight"];

/** The drawing as a file that needs no style sheet, in the present theme. */
export function exportSvg(drawing: Drawing): string {
  const { width, height } = drawing.size;
  const copy = drawing.element.cloneNode(true) as SVGGElement;
  for (const element of copy.querySelectorAll(".selected, .hovered"))
    element.classList.remove("selected", "hovered");
  const background = svg("rect", { width, height, fill: getComputedStyle(document.body).backgroundColor });
  const viewBox = `0 0 ${width} ${height}`;
  const root = svg(
    "svg",
    { class: "canvas", width, height, viewBox, "font-family": "system-ui, sans-serif" },
    background,
    copy,
  );

  // Styles are computed only for what is in the page. All are read before any is written, or each read is a restyle.
  document.body.append(root);
  const styles = [...copy.querySelectorAll("rect, path, text")].map((element) => {
    const style = getComputedStyle(element);
    const properties = element.tagName === "text" ? [...paint, ...lettering] : paint;
    return { element, values: properties.map((name) => [name, style.getPropertyValue(name)] as const) };
  });
  root.remove();
  for (const { element, values } of styles) {
    for (const [name, value] of values) element.setAttribute(name, value);
  }
  return new XMLSerializer().serializeToString(root).replace(/[\ufffe\uffff]/g, "\ufffd");
}
