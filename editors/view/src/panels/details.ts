// What the side panel says of one box.
import { targetOf } from "../boxes.ts";
import { breakable, button, type Child, html } from "../dom.ts";
import type { Box, Details, PlacedDiagnostic, Tensor } from "../../../protocol.ts";
import { counted, messageOf, summaryOf, typeText, valueText } from "../wording.ts";
import type { Actions } from "./actions.ts";
import { detailRow, entry, faultText, linkTo, pair, section } from "./parts.ts";

type Port = Details["inputs"][number] & Partial<Details["outputs"][number]>;

const mostPorts = 100;
const mostReaders = 8;

function tensorFacts({ statistics, values, elements }: Tensor): HTMLElement {
  const facts = Object.entries(statistics ?? {}).filter(
    ([name, value]) => value !== null && (value !== 0 || (name !== "nans" && name !== "infinities")),
  );
  const first = valueText(values);
  return html(
    "div",
    "tensor",
    ...facts.map(([name, value]) => pair(name, valueText(value))),
    pair("values", values.length < elements ? `${first.slice(0, -1)}, …]` : first),
  );
}

function weightButton(read: () => Promise<Tensor>): HTMLElement {
  const show = () =>
    void read().then(
      (tensor) => element.replaceWith(tensorFacts(tensor)),
      (error: unknown) => element.replaceWith(html("div", "problem", messageOf(error))),
    );
  const element = button("link", show, "Read its values");
  return element;
}

function portRow(box: Box, port: Port, actions: Actions): Child {
  const { readTensor } = actions;
  if (!port.name) return undefined;
  const readers = (port.readers ?? []).slice(0, mostReaders);
  const unlisted = (port.consumerCount ?? port.readers?.length ?? 0) - readers.length;
  const isUnread = port.origin === "weight" && !port.contents;
  return html(
    "div",
    "port",
    html("div", "", port.port && html("span", "role", port.port), ...breakable(port.name)),
    port.origin === "unresolved"
      ? html("div", "problem", "Nothing produces it.")
      : html("div", "type", typeText(port)),
    port.contents &&
      html("div", "type", `= ${valueText(port.shape?.length === 0 ? port.contents[0] : port.contents)}`),
    port.source && linkTo(port.source, actions.reveal, "↑ "),
    ...readers.map((reader) => linkTo(reader, actions.reveal, "↓ ")),
    unlisted > 0 && html("div", "note", `and ${counted(unlisted, "more reader")}`),
    isUnread && readTensor && weightButton(() => readTensor(box.id, port.name)),
  );
}

function ports(title: string, box: Box, all: Port[], actions: Actions): Child {
  return section(title, [
    ...all.slice(0, mostPorts).map((port) => portRow(box, port, actions)),
    all.length > mostPorts && html("div", "note", `and ${all.length - mostPorts} more`),
  ]);
}

function origin({ source = {} }: Details, { openSource }: Actions): Child {
  const { file, line = 1, code, module } = source;
  const place = `${file ?? ""}:${line}`;
  return section("Source", [
    module && pair("module", module),
    file && pair("line", openSource ? button("link", () => openSource(file, line), place) : place),
    code && html("pre", "", code),
  ]);
}

function faultCard(fault: PlacedDiagnostic, { reveal }: Actions, isElsewhere = false): HTMLElement {
  const { id, related, relatedIds, fixes } = fault;
  return html(
    "div",
    `fault ${fault.severity}`,
    ...faultText(fault),
    isElsewhere && id && button("link remark", () => reveal(id), "Go there"),
    ...related.map((note, at) =>
      entry(relatedIds[at] ? "link remark" : "remark", relatedIds[at], reveal, ...breakable(note.message)),
    ),
    ...fixes.map(({ title, safe }) =>
      html(
        "div",
        "remark",
        html("b", "", "Fix: "),
        title,
        !safe && html("span", "note", " (may change results)"),
      ),
    ),
  );
}

function foldButtons({ id, open }: Box, actions: Actions): Child[] {
  if (open === undefined) return [];
  return [
    button("action", () => actions.toggle(id), open ? "Fold" : "Unfold"),
    button("action", () => actions.unfoldDeeply(id), "Unfold all inside"),
  ];
}

export function nodeDetails(box: Box, details: Details, actions: Actions): Child[] {
  const { showAround, showGraph, openText } = actions;
  const target = targetOf(box);
  const body = details.function;
  return [
    html(
      "div",
      "actions",
      showAround && button("action", () => showAround(box.id), "Neighbourhood"),
      openText && target && button("action", () => openText(target), "Show in text"),
      showGraph && body && button("action", () => showGraph(body), "Function body"),
      ...foldButtons(box, actions),
    ),
    ...details.diagnostics.map((fault) => faultCard(fault, actions)),
    section(
      "In its function",
      (details.calleeDiagnostics ?? []).map((fault) => faultCard(fault, actions, true)),
    ),
    section("What changes", [
      ...(details.details ?? []).map(detailRow),
      box.mark === "removed" &&
        (box.removed ?? 0) > 1 &&
        pair("inside", `${counted((box.removed ?? 0) - 1, "node")} removed`),
    ]),
    section(box.kind === "node" ? "Node" : "Value", [
      details.doc && html("p", "note summary", summaryOf(details.doc)),
      details.name && pair("name", details.name),
      box.heatText && pair("heat map", box.heatText),
      details.domain && pair("domain", details.domain),
      details.device && pair("device", details.device),
      details.stream !== undefined && pair("stream", String(details.stream)),
      details.graph !== "main" && pair("graph", details.graph),
      targetOf(box)?.nodeId && pair("id", details.id),
    ]),
    section(
      "Attributes",
      Object.entries(details.attributes).map(([name, value]) => pair(name, valueText(value))),
    ),
    ports(box.kind === "node" ? "Inputs" : "Reads", box, details.inputs, actions),
    ports(box.kind === "node" ? "Outputs" : "Yields", box, details.outputs, actions),
    section(
      "Runs after",
      (details.controlInputs ?? [])
        .slice(0, mostPorts)
        .map((name) => html("div", "port", ...breakable(name))),
    ),
    origin(details, actions),
  ];
}

/** For a box that the picture itself tells all about. */
export function groupDetails(box: Box, actions: Actions): Child[] {
  const counts = ["nodes", "errors", "warnings", "added", "removed", "changed"] as const;
  return [
    html("div", "actions", ...foldButtons(box, actions)),
    box.kind === "missing" && html("div", "fault error", "This value is read, but nothing produces it."),
    box.kind === "run" &&
      html("p", "note", "These are grouped only because there are too many to draw at once."),
    section("Summary", [
      box.name && pair("name", box.name),
      box.heatText && pair("heat map", box.heatText),
      ...counts.map((name) => box[name] !== undefined && pair(name, box[name].toLocaleString("en-US"))),
    ]),
  ];
}
