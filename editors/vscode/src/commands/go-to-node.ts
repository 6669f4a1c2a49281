import * as vscode from "vscode";
import type { Target } from "../../../view/src/contract.ts";
import type { Matches } from "../../../protocol.ts";
import { answer, isCancellation } from "../notify.ts";
import type { Services } from "../services.ts";
import { modelParams } from "../settings.ts";
import { inert } from "../wording.ts";

interface Item extends vscode.QuickPickItem {
  target: Target;
}

function itemOf({ id, title, name, value }: Matches["matches"][number]): Item {
  const isValue = /^(input|output):/.test(id);
  return {
    label: inert(name ?? id),
    description: inert(value ? `${title} · ${value}` : title),
    alwaysShow: true,
    target: isValue ? { value: name } : { nodeId: id },
  };
}

function unlessCancelled(error: unknown): void {
  if (!isCancellation(error)) throw error;
}

/** The daemon searches as the user types, since a model may have millions of nodes. */
export async function goToNode({ server, navigation }: Services, model: string): Promise<void> {
  const params = modelParams(model);
  const pick = vscode.window.createQuickPick<Item>();
  pick.placeholder = "The name of a node or a value, or an op";
  pick.matchOnDescription = true;
  let search = new vscode.CancellationTokenSource();

  async function find(text: string): Promise<void> {
    search.cancel();
    const { token } = (search = new vscode.CancellationTokenSource());
    pick.busy = true;
    const { matches, total } = await server.request("model/viewSearch", { ...params, text }, token);
    if (token.isCancellationRequested) return;
    const part =
      matches.length < total ? ` (the first ${matches.length} of ${total.toLocaleString("en")})` : "";
    pick.title = `Go to node${part}`;
    pick.items = matches.map(itemOf);
    pick.busy = false;
  }

  const chosen = new Promise<Item | undefined>((resolve, reject) => {
    const update = () => find(pick.value).catch(unlessCancelled).catch(reject);
    pick.onDidChangeValue(update);
    pick.onDidAccept(() => pick.selectedItems[0] && resolve(pick.selectedItems[0]));
    pick.onDidHide(() => resolve(undefined));
    pick.show();
    void update();
  }).finally(() => {
    search.cancel();
    pick.dispose();
  });
  await navigation.reveal(model, (await answer(chosen)).target);
}
