import type { PictureComparison, Type, Value } from "../../protocol.ts";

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

/** The first sentence of an op's documentation, without its Markdown, HTML and TeX. */
export function summaryOf(doc: string): string {
  const [sentence = ""] = doc.trim().split(/(?<=\.)\s+(?=[A-Z])|\n\s*\n|<br\s*\/?>|```/);
  return sentence
    .replace(/\s+/g, " ")
    .replace(/\[([^\]]+)\]\([^)\s]+\)/g, "$1")
    .replace(/\\\\?[()]|`|\$/g, "")
    .replace(/(?<!\w)(\*\*?)(\w[^*]*?(?<=\S))\1(?!\w)/g, "$2")
    .replace(/\\frac\{([^{}]*)\}\{([^{}]*)\}/g, "($1)/($2)")
    .replace(/\\[a-z]+\{([^{}]*)\}/g, (whole, inner: string) =>
      whole.startsWith("\\sqrt") ? `sqrt(${inner})` : inner,
    )
    .replace(/\\(?=[a-zA-Z_])/g, "")
    .trim()
    .replace(/:$/, ".");
}

type ChangeCounts = Pick<
  PictureComparison,
  "added" | "removed" | "changed" | "retyped" | "moved" | "renamedNodes" | "renamedValues" | "otherCount"
>;

/** What a diff has found, part by part: "2 nodes removed", "1 changed", "14 lines moved". */
export function changeParts(counts: ChangeCounts): string[] {
  const { added, removed, changed, retyped, moved, renamedNodes, renamedValues, otherCount } = counts;
  const ofNodes = Object.entries({
    added,
    removed,
    changed,
    "with other types": retyped,
    renamed: renamedNodes,
  })
    .filter(([, count]) => count > 0)
    .map(
      ([verb, count], index) => `${index ? count.toLocaleString("en-US") : counted(count, "node")} ${verb}`,
    );
  return [
    ...ofNodes,
    otherCount > 0 && `${counted(otherCount, "change")} outside the nodes`,
    renamedValues > 0 && `${counted(renamedValues, "value")} renamed`,
    moved > 0 && `${counted(moved, "line")} moved`,
  ].filter((part) => typeof part === "string");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
