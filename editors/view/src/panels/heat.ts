// What a heat map shows, and where it is hottest.
import type { Question } from "../contract.ts";
import { breakable, button, type Child, html, prose } from "../dom.ts";
import type { Comparison as Run, Heat, HotNode } from "../../../protocol.ts";
import { counted } from "../wording.ts";
import { entry, faultText, pair, section } from "./parts.ts";

export const heatTitles: Record<Heat["measure"], string> = {
  weightBytes: "Weight bytes",
  multiplyAdds: "Multiply-adds",
  error: "Error added",
};

const short = (number: number) => String(+number.toPrecision(2));

function hotEntry(node: HotNode, most: number, reveal: (id: string) => void, ...remarks: Child[]): Child {
  const meter = html("span", "meter");
  meter.style.width = `${most > 0 ? (100 * node.heat) / most : 0}%`;
  const heading = html("span", "heading", html("b", "", node.title), html("span", "amount", node.heatText));
  const name = breakable(node.module ?? node.name ?? "");
  return entry("change hot", node.id, reveal, heading, ...name, ...remarks, meter);
}

function runList({ hottest }: Heat, run: Run, reveal: (id: string) => void): Child[] {
  const { verdict, agree, tolerance, outputs, culprits, notRun, diagnostics, oldDiagnostics } = run;
  const most = Math.max(...hottest.map(({ heat }) => heat));
  const allowed = tolerance
    ? ` For ${tolerance.precision}, an error of ${short(tolerance.error)} is allowed.`
    : "";
  return [
    html(
      "p",
      `verdict ${agree ? "added" : "error"}`,
      `${verdict.replace(/^./, (first) => first.toUpperCase())}.`,
    ),
    html("p", "note", `${counted(run.runs, "run")} on ${run.runtime}.${allowed}`),
    ...diagnostics.map((fault) =>
      entry(`fault ${fault.severity}`, fault.nodeId, reveal, ...faultText(fault)),
    ),
    section(
      "In the old model",
      oldDiagnostics.map((fault) => html("div", `fault ${fault.severity}`, ...faultText(fault))),
    ),
    section(
      "Outputs",
      outputs.map(({ name, error, message }) =>
        pair(name, `error ${short(error)}`, message && html("span", "help", message)),
      ),
    ),
    section("Culprits, the most harmful first", [
      ...hottest.map((node, at) => {
        const { error = 0, reads = false, value = null } = culprits[at] ?? {};
        const harm = `Alone, it puts the outputs off by ${short(error)}.`;
        const remark =
          value === null ? "It cannot be run." : reads ? `What it reads is quantized. ${harm}` : harm;
        return hotEntry(node, most, reveal, html("span", "help", remark));
      }),
      hottest.length > 0 &&
        html("p", "note", "Only these are coloured. A group shows the largest error in it."),
    ]),
    section(
      "Not run",
      notRun.map(({ graph, reason, model }) => pair(model ?? "", `${graph}: ${reason}`)),
    ),
  ];
}

function costList(
  { measure, whole, hottest, notes = [] }: Heat,
  reveal: (id: string) => void,
  ask?: (question: Question) => void,
): Child[] {
  const choice = (shown: Heat["measure"], cost: Question["cost"]) => {
    const element = button("action", () => ask?.({ cost }), heatTitles[shown]);
    element.ariaPressed = String(shown === measure);
    return element;
  };
  return [
    ask && html("div", "actions", choice("weightBytes", "bytes"), choice("multiplyAdds", "multiply-adds")),
    html("p", "verdict total", `${whole} in all`),
    ...notes.map((note) => html("p", "note", ...prose(note))),
    section(
      "The most costly nodes",
      hottest.map((node) => hotEntry(node, hottest[0]?.heat ?? 0, reveal)),
    ),
  ];
}

/** Without `ask`, the measure cannot be changed. */
export function heatList(
  heat: Heat,
  reveal: (id: string) => void,
  ask?: (question: Question) => void,
): Child[] {
  return heat.run ? runList(heat, heat.run, reveal) : costList(heat, reveal, ask);
}
