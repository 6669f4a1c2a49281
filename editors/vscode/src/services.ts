import type { Comparisons } from "./comparisons.ts";
import type { Graphs } from "./graphs.ts";
import type { Models } from "./models.ts";
import type { Navigation } from "./navigation.ts";
import type { Server } from "./server.ts";

/** What commands work with. */
export interface Services {
  server: Server;
  models: Models;
  graphs: Graphs;
  navigation: Navigation;
  comparisons: Comparisons;
}
