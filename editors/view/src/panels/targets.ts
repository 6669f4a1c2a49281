// The targets to choose from, and what each chosen one refuses.
import { button, type Child, html } from "../dom.ts";
import type { ShownTarget, ShownTargets } from "../../../protocol.ts";
import { rest } from "./lists.ts";
import { entry, faultText, section } from "./parts.ts";

export interface TargetActions {
  choose: (targets: string[]) => void;
  reveal: (id: string) => void;
  /** If the host cannot write a model, the command that does is shown. */
  fixFor?: (target: string) => void;
}

const verdicts: Record<ShownTarget["verdict"], [tone: string, text: string]> = {
  takes: ["added", "No reason was found why it would refuse the model."],
  changes: ["warning", "It would change the results."],
  refuses: ["error", "It refuses the model."],
  unchecked: ["info", "The model was not checked against it."],
};

function describe(target: ShownTarget, { reveal, fixFor }: TargetActions): Child {
  const { given, name, version, verdict, tested, oldest, faults, faultCount } = target;
  const [tone, text] = verdicts[verdict];
  const needsFix = verdict === "refuses" || verdict === "changes";
  return section(`${name} ${version}`, [
    html("p", `verdict ${tone}`, text),
    oldest && html("p", "note", `The oldest version that takes it is ${oldest}.`),
    !tested && html("p", "note", "These rules were not tested against the real tool."),
    needsFix && fixFor && button("action", () => fixFor(given), `Fix for ${name}…`),
    needsFix && !fixFor && html("pre", "", `graphlens fix MODEL --target ${given} -o OUT`),
    ...faults.map((fault) => entry(`fault ${fault.severity}`, fault.id, reveal, ...faultText(fault))),
    rest(faultCount, faults.length, "`graphlens check` lists them all."),
  ]);
}

/** `chosen` is given if the request failed, so that the target to blame can be taken back. */
export function targetList(
  { available, targets }: ShownTargets,
  actions: TargetActions,
  chosen = targets.map(({ given }) => given),
): Child[] {
  const choice = (name: string) => {
    const isChosen = chosen.includes(name);
    const toggle = () =>
      actions.choose(isChosen ? chosen.filter((each) => each !== name) : [...chosen, name]);
    const element = button("action", toggle, name.replace(/^.*\//, ""));
    element.ariaPressed = String(isChosen);
    return element;
  };
  const other = html("input");
  other.placeholder = "onnxruntime@1.20";
  other.spellcheck = false;
  other.addEventListener("keydown", ({ key }) => {
    if (key === "Enter" && other.value.trim()) actions.choose([...new Set([...chosen, other.value.trim()])]);
  });
  return [
    html("div", "actions", ...[...new Set([...available, ...chosen])].map(choice)),
    html("div", "fields spaced", html("label", "", html("span", "note", "Add a version"), other)),
    chosen.length === 0 && html("p", "note", "Pick the runtimes that the model is meant for."),
    ...targets.map((target) => describe(target, actions)),
  ];
}
