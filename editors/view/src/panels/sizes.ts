// The sizes at which the model runs, and fields in which to try some.
import { breakable, button, type Child, fill, html, prose } from "../dom.ts";
import type { SizeCondition, Sizes } from "../../../protocol.ts";
import { counted, messageOf } from "../wording.ts";
import { entry, faultText, section } from "./parts.ts";

const typingPauseMs = 250;
const mostUndecided = 10;

/** From ["batch=1,height=64", …] */
function parseDims(dims: string[]): Map<string, string> {
  const pairs = dims.flatMap((each) => each.split(",")).map((each) => each.split("="));
  return new Map(pairs.map(([symbol = "", size = ""]) => [symbol.trim(), size.trim()]));
}

const sizesText = (sizes: Record<string, number>) =>
  Object.entries(sizes)
    .map(([symbol, size]) => `${symbol}=${size}`)
    .join(", ");

export interface SizeActions {
  ask: () => Promise<Sizes>;
  /** What is being tried now. */
  dims: () => string[];
  tryDims: (dims: string[]) => void;
  reveal: (id: string) => void;
}

/** Its fields outlast each answer, so that typing goes on undisturbed. */
export class SizesPanel {
  readonly #form = html("div", "fields");
  readonly #answer = html("div");
  readonly element = html("div", "", this.#form, this.#answer);
  readonly #fields = new Map<string, HTMLInputElement>();
  readonly #actions: SizeActions;
  #symbols: Sizes["symbols"] = {};
  #typing: ReturnType<typeof setTimeout> | undefined;

  constructor(actions: SizeActions) {
    this.#actions = actions;
  }

  async update(): Promise<void> {
    try {
      const sizes = await this.#actions.ask();
      this.#symbols = sizes.symbols;
      this.#showFields();
      fill(this.#answer, ...this.#describe(sizes));
    } catch (error) {
      this.#showFields();
      fill(this.#answer, html("p", "problem", messageOf(error)));
    }
  }

  #showFields(): void {
    const tried = parseDims(this.#actions.dims());
    // A name such as s53 says nothing, so each has its place beside it, and they stand in that order.
    const placeOf = (name: string) => this.#symbols[name]?.[0] ?? [];
    const symbols = Object.keys(this.#symbols).sort((a, b) =>
      placeOf(a).join().localeCompare(placeOf(b).join(), "en", { numeric: true }),
    );
    const names = [...new Set([...symbols, ...tried.keys()])];
    const label = (name: string) => {
      const [input, axis = 0] = placeOf(name);
      const place = input !== undefined && html("span", "help", `axis ${axis} of ${input}`);
      return html("label", "", html("span", "", name, place), this.#makeField(name));
    };
    if (names.join() !== [...this.#fields.keys()].join()) {
      this.#fields.clear();
      fill(this.#form, ...names.map(label));
    }
    for (const [name, field] of this.#fields) {
      if (this.#typing === undefined && field.value.trim() !== (tried.get(name) ?? ""))
        field.value = tried.get(name) ?? "";
    }
  }

  #makeField(name: string): HTMLInputElement {
    const field = html("input");
    field.placeholder = "any, or 32, or 1..512";
    field.ariaLabel = name;
    field.spellcheck = false;
    field.addEventListener("input", () => {
      clearTimeout(this.#typing);
      // The rest of a range is still to come.
      this.#typing = setTimeout(() => {
        if (!/[.:]$/.test(field.value)) this.#tryTyped();
      }, typingPauseMs);
    });
    field.addEventListener("change", () => {
      if (this.#typing !== undefined) this.#tryTyped();
    });
    this.#fields.set(name, field);
    return field;
  }

  #tryTyped(): void {
    clearTimeout(this.#typing);
    this.#typing = undefined;
    const filled = [...this.#fields].filter(([, { value }]) => value.trim());
    this.#actions.tryDims(filled.map(([symbol, { value }]) => `${symbol}=${value.trim()}`));
  }

  #condition({ message, nodeId, reason, failsAt, help }: SizeCondition, tone = "info"): Child {
    return entry(
      `fault ${failsAt ? "error" : tone}`,
      nodeId,
      this.#actions.reveal,
      html("span", "code", failsAt ? `fails at ${sizesText(failsAt)}` : ""),
      html("b", "", message),
      html("span", "help", ...breakable(reason)),
      failsAt && help && html("span", "help advice", ...prose(help)),
    );
  }

  #describe(sizes: Sizes): Child[] {
    const { conditions, undecided, undecidedTotal, errors, meetsAsked } = sizes;
    const { reveal, tryDims } = this.#actions;
    const offered = meetsAsked === false ? sizes.nearest : meetsAsked ? undefined : sizes.example;
    const fault = faultOf(sizes);
    const offer = offered && sizesText(offered);
    return [
      html("p", fault ? "verdict error" : "verdict", fault ?? verdictOf(sizes)),
      offer && button("action wraps", () => tryDims(offer.split(", ")), `Try ${offer}`),
      section(
        "Conditions",
        conditions.map((each) => this.#condition(each, sizes.runsAtNoSize ? "error" : "info")),
      ),
      section(
        "In some branches",
        sizes.branchConditions.map((each) => this.#condition(each)),
      ),
      section(
        "Warnings",
        sizes.warnings.map((each) => this.#condition(each, "warning")),
      ),
      section(
        "Other errors",
        errors.map((fault) => entry("fault error", fault.nodeId, reveal, ...faultText(fault))),
      ),
      section("Undecided", [
        ...undecided
          .slice(0, mostUndecided)
          .map(({ nodeId, reason }) => entry("fault info", nodeId, reveal, ...prose(reason))),
        undecidedTotal > mostUndecided && html("p", "note", `And ${undecidedTotal - mostUndecided} more.`),
      ]),
      ...sizes.assumptions.map((assumption) => html("p", "note", assumption)),
    ];
  }
}

function faultOf({ conditions, runsAtNoSize, meetsAsked, errors }: Sizes): string | undefined {
  if (runsAtNoSize) return "It runs at no size.";
  if (meetsAsked === false || conditions.some(({ failsAt }) => failsAt))
    return "It does not run at these sizes.";
  return errors.length > 0 ? "It has other errors." : undefined;
}

function verdictOf({ symbols, conditions, meetsAsked, undecidedTotal }: Sizes): string {
  if (Object.keys(symbols).length === 0) return "Its inputs have no open size.";
  const doubt = undecidedTotal > 0 ? ` What ${counted(undecidedTotal, "place")} may need is not known.` : "";
  if (meetsAsked) return `These sizes break no condition.${doubt}`;
  return `${conditions.length > 0 ? "Its sizes must meet the conditions below." : "No condition on its sizes was found."}${doubt}`;
}
