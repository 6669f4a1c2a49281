import type { Type, Value } from "../../protocol.ts";

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

/** "float32[batch, 3]" */
export function typeText({ type, dtype, shape }: Type): string {
  if (!type && !dtype && !shape) return "type unknown";
  return type ?? `${dtype ?? "?"}${shape ? `[${shape.map((dim) => dim ?? "?").join(", ")}]` : ""}`;
}

/** An attribute's value, or a tensor's elements. */
export function valueText(value: unknown): string {
  const longest = 64;
  if (Array.isArray(value)) {
    const rest = value.length > longest ? `, … ${value.length - longest} more` : "";
    return `[${value.slice(0, longest).map(valueText).join(", ")}${rest}]`;
  }
  if (typeof value === "number")
    return Number.isInteger(value) ? String(value) : String(+value.toPrecision(6));
  if (typeof value === "string") return value;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  if ("graph" in value) return "a subgraph";
  if ("reference" in value) return `@${valueText(value.reference)}`;
  if ("bytes" in value) return `${valueText(value.bytes)} bytes`;
  if ("function" in value) return valueText(value.function);
  if ("group" in value && "attributes" in value) {
    const members = Object.entries(value.attributes as Record<string, unknown>);
    return `${valueText(value.group)}(${members.map(([name, member]) => `${name}=${valueText(member)}`).join(", ")})`;
  }
  const typed = value as Value;
  return typed.contents ? `${typeText(typed)} ${valueText(typed.contents)}` : typeText(typed);
}

/** The first sentence of an op's documentation. */
export function summaryOf(doc: string): string {
  const [sentence = ""] = doc.trim().split(/(?<=\.)\s+(?=[A-Z])|\n\s*\n/);
  return sentence.replace(/\s+/g, " ").replaceAll("`", "").replace(/:$/, ".");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
