import type * as vscode from "vscode";
import { registerCommands } from "./commands/commands.ts";
import { Comparisons } from "./comparisons.ts";
import { markFaultyFiles } from "./decorations.ts";
import { Graphs } from "./graphs.ts";
import { serveDocuments } from "./listings.ts";
import { Models } from "./models.ts";
import { Navigation } from "./navigation.ts";
import { Server } from "./server.ts";
import { showStatus } from "./status.ts";
import { holdModelsOfTabs, keepFaultyGraphsOpen, reopenRawModels } from "./tabs.ts";
import { shareWithTerminals } from "./terminal.ts";

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  server = new Server(context);
  const models = new Models(context, server);
  const graphs = new Graphs(context, server, models);
  const navigation = new Navigation(context, server, graphs);
  const comparisons = new Comparisons(context, server, models, graphs);
  context.subscriptions.push(
    registerCommands({ server, models, graphs, navigation, comparisons }),
    showStatus(server, models),
    keepFaultyGraphsOpen(server, models),
    holdModelsOfTabs(server, models),
    markFaultyFiles(server, models),
    serveDocuments(server),
    shareWithTerminals(context),
  );
  reopenRawModels().catch(server.logFailure);
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
