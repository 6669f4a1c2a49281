import { existsSync } from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";
import { answer, confirm, inform, warn } from "../notify.ts";
import { freeNameBeside, isCompiled } from "../paths.ts";
import type { Output, Written } from "../requests.ts";
import type { Services } from "../services.ts";
import { counted, inert } from "../wording.ts";

/** Asks where a changed model goes. `force` is set only once the user has agreed to replace a file. */
export async function chooseOutput(
  model: string,
  tag: string,
  becomesGe = isCompiled(model),
): Promise<Output> {
  const beside = freeNameBeside(model, tag, becomesGe);
  const name = path.basename(model);
  const choices = [
    {
      label: `$(new-file) Save as ${inert(path.relative(path.dirname(model), beside))}`,
      description: "beside the original",
      choose: () => Promise.resolve({ output: beside, force: false }),
    },
    {
      label: "$(save-as) Save elsewhere…",
      choose: async () => {
        // The dialog itself asks before it gives a file that exists.
        const { fsPath } = await answer(
          vscode.window.showSaveDialog({ defaultUri: vscode.Uri.file(beside) }),
        );
        return { output: fsPath, force: existsSync(fsPath) };
      },
    },
    {
      label: `$(replace) Replace ${inert(name)}`,
      choose: async () => {
        await confirm(`Replace ${name}? This cannot be undone.`, "Replace");
        return { output: model, force: true };
      },
    },
  ];
  // A result of another format cannot take the original's place.
  if (becomesGe) choices.pop();
  return (
    await answer(vscode.window.showQuickPick(choices, { title: "Where should the result go?" }))
  ).choose();
}

export function announce(services: Services, model: string, { output, errors }: Written, summary: string) {
  if (output === null) {
    inform(`Wrote nothing: ${summary}.`);
    return;
  }
  const message = `Wrote ${path.basename(output)}: ${summary}.`;
  const open = { Open: () => services.graphs.show(output) };
  const compare = { Compare: () => services.comparisons.show(output, { oldPath: model }) };
  const actions = output === model ? {} : { ...open, ...compare };
  if (errors > 0) warn(`${message} It has ${counted(errors, "error")}.`, actions);
  else inform(message, actions);
}
