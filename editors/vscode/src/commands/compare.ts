import * as path from "node:path";
import type { Comparison } from "../../../view/src/contract.ts";
import { inform, withProgress } from "../notify.ts";
import { pickFile } from "../pick.ts";
import type { Methods } from "../requests.ts";
import type { Services } from "../services.ts";
import { counted } from "../wording.ts";
import { workspaceModels } from "./workspace.ts";

async function compare(
  { server, comparisons }: Services,
  model: string,
  comparison: Comparison,
  params: Methods["model/diff"]["params"],
): Promise<void> {
  const diff = await withProgress("Comparing", (token) => server.request("model/diff", params, token));
  const { different, uncompared, moved, renamed } = diff;
  if (different || moved + renamed.nodes + renamed.values > 0) return comparisons.show(model, comparison);
  const caveat = ` The values of ${counted(uncompared.weights, "large weight")} were not compared.`;
  inform(`There is no difference in structure.${uncompared.weights ? caveat : ""}`);
}

export function compareWithPreviousSave(services: Services, model: string): Promise<void> {
  return compare(services, model, { previous: true }, { path: model });
}

export async function compareWithModel(services: Services, model: string): Promise<void> {
  const others = (await workspaceModels(services)).filter((other) => other !== model);
  const oldPath = await pickFile(`Show how ${path.basename(model)} differs from…`, others);
  await compare(services, model, { oldPath }, { path: oldPath, newPath: model });
}
