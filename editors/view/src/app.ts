import type { Bookmark } from "./bookmark.ts";
import { isVertex, targetOf } from "./boxes.ts";
import type { Drawing } from "./canvas/drawing.ts";
import { exportSvg } from "./canvas/export.ts";
import { Overview } from "./canvas/overview.ts";
import { type Answer, type Comparison, type HostMessage, type Question, withChange } from "./contract.ts";
import { Daemon } from "./daemon.ts";
import { button, type Child, fill, html, icon, iconButton, prose } from "./dom.ts";
import { Explorer } from "./explorer.ts";
import type { Host } from "./hosts/host.ts";
import { bindKeys, bindPointer, zoomStep } from "./input.ts";
import type { Actions } from "./panels/actions.ts";
import { groupDetails, nodeDetails } from "./panels/details.ts";
import { heatList, heatTitles } from "./panels/heat.ts";
import { changeList, faultList, keyList } from "./panels/lists.ts";
import { SearchBox } from "./panels/search.ts";
import { SidePanel, type Topic } from "./panels/side.ts";
import { SizesPanel } from "./panels/sizes.ts";
import {
  comparisonChip,
  faultChip,
  functionChip,
  leftOutChip,
  neighbourhoodChip,
  questionChip,
} from "./panels/status.ts";
import { targetList } from "./panels/targets.ts";
import { Trail } from "./panels/trail.ts";
import type { Box, Picture } from "../../protocol.ts";
import { setTheme, switchTheme } from "./theme.ts";
import { counted, messageOf } from "./wording.ts";

type Open = Extract<HostMessage, { type: "open" }>;

/** What outlasts a reload. */
interface Kept extends Bookmark {
  question?: Question;
}

/** Puts the page together, and carries messages between its parts and the host. */
export class App {
  readonly #host: Host;
  readonly #daemon: Daemon;
  readonly #explorer: Explorer;
  readonly #actions: Actions;
  readonly #search: SearchBox;
  readonly #sizes = new SizesPanel({
    ask: () => this.#daemon.ask("model/sizes", {}),
    dims: () => this.#daemon.question.dims ?? [],
    tryDims: (dims) => this.#ask({ dims }),
    reveal: (id) => this.#revealFromList(id),
  });
  readonly #side = new SidePanel(() => this.#back());
  readonly #overview = new Overview((point) => this.#explorer.viewport.lookAt(point));
  readonly #trail = new Trail((id) => this.#explorer.reveal(id));
  readonly #title = html("h1");
  readonly #status = html("div", "status");
  readonly #tools = html("div", "tools");
  readonly #notice = html("div", "notice");
  /** Whether the next selection comes from a list in the side panel. */
  #keepsList = false;
  /** To be shown with the next picture. */
  #awaited: Answer | undefined;
  #keeping: ReturnType<typeof setTimeout> | undefined;

  constructor(host: Host) {
    this.#host = host;
    this.#daemon = new Daemon((message) => host.post(message));
    const explorer = (this.#explorer = new Explorer(this.#daemon, {
      selected: (box, byUser) => this.#onSelected(box, byUser),
      drawn: (drawing) => this.#onDrawn(drawing),
      notify: (text, isFailure) => this.#notify(text, isFailure),
      moved: () => this.#onMoved(),
    }));
    this.#actions = {
      reveal: (id) => explorer.reveal(id),
      toggle: (id) => explorer.toggle(id),
      unfoldDeeply: (id) => explorer.unfoldDeeply(id),
      ...(host.kind !== "snapshot" && {
        showAround: (id) => explorer.showAround(id),
        showGraph: (path) => explorer.showGraph(path),
        readTensor: (name, value) => this.#daemon.ask("model/viewTensor", { name, value, limit: 24 }),
      }),
    };
    this.#search = new SearchBox(
      (text) => this.#daemon.ask("model/viewSearch", { text }),
      (id) => {
        explorer.viewport.element.focus();
        this.#side.close();
        if (id !== undefined) explorer.reveal(id);
      },
    );
    this.#search.leftOut = host.leftOut ?? 0;
  }

  start(): void {
    const explorer = this.#explorer;
    const { viewport } = explorer;
    const controls = html(
      "div",
      "controls",
      iconButton("plus", "Zoom in", () => viewport.zoom(zoomStep)),
      iconButton("minus", "Zoom out", () => viewport.zoom(1 / zoomStep)),
      iconButton("fit", "Fit the whole picture", () => viewport.fit()),
      iconButton("unfold", "Unfold all", () => explorer.unfoldDeeply("")),
      iconButton("fold", "Fold all", () => explorer.foldAll()),
      iconButton("help", "Keys", () => this.#toggleList("keys")),
    );
    this.#notice.role = "status";
    document.body.append(
      html("header", "bar", this.#title, this.#status, html("div", "end", this.#search.element, this.#tools)),
      html(
        "main",
        "",
        html(
          "div",
          "stage",
          viewport.element,
          this.#trail.element,
          this.#notice,
          controls,
          this.#overview.element,
        ),
        this.#side.element,
      ),
    );
    bindPointer(explorer);
    bindKeys(explorer, {
      search: () => this.#search.focus(),
      showAround: this.#actions.showAround,
      stepThroughFindings: (step) => this.#stepThroughFindings(step),
      back: () => this.#back(),
      help: () => this.#toggleList("keys"),
    });
    this.#host.listen((message) => this.#receive(message));
    this.#host.post({ type: "ready" });
  }

  #receive(message: HostMessage): void {
    switch (message.type) {
      case "open":
        return this.#open(message);
      case "response":
        return this.#daemon.settle(message);
      case "refresh":
        return this.#explorer.refresh();
      case "select":
        return this.#explorer.reveal(message.target.nodeId ?? message.target.value ?? "", false);
      case "around":
        return this.#explorer.showAround(message.name);
      case "compare":
        return this.#compare(message.comparison ?? undefined);
      case "ask":
        return this.#ask(message.question, message.topic);
      case "theme":
        return setTheme(message.theme);
      case "exportSvg":
        return this.#export();
    }
  }

  #open({ title, offers, around, radius = 3, select, comparison, question = {}, topic }: Open): void {
    const host = this.#host;
    document.title = `${title} – graphlens`;
    this.#title.textContent = this.#title.title = title;
    const openText: Actions["openText"] = (target) => host.post({ type: "openText", target });
    if (offers.includes("openText")) this.#actions.openText = openText;
    if (offers.includes("openSource"))
      this.#actions.openSource = (file, line) => host.post({ type: "openSource", file, line });
    if (offers.includes("fixFor")) this.#actions.fixFor = (target) => host.post({ type: "fixFor", target });
    const isLive = host.kind !== "snapshot";
    const openSelection = () => openText(this.#explorer.selection && targetOf(this.#explorer.selection));
    fill(
      this.#tools,
      isLive && button("action", () => this.#toggleList("sizes"), "Sizes"),
      isLive && button("action", () => this.#toggleCost(), "Cost"),
      isLive && button("action", () => this.#toggleList("targets"), "Targets"),
      offers.includes("openText") && button("action open-text", openSelection, icon("text"), "Text view"),
      iconButton("save", "Export as SVG", () => this.#export()),
      host.kind !== "webview" && iconButton("theme", "Switch between light and dark", switchTheme),
    );

    this.#daemon.comparison = comparison;
    const kept = select ? undefined : (host.kept() as Kept | null | undefined);
    // An editor may ask before the page has loaded.
    this.#daemon.question = topic && host.kind === "webview" ? question : (kept?.question ?? question);
    host.post({ type: "asked", question: this.#daemon.question });
    this.#awaited = topic ?? ((question.referencePath ?? question.cost) && !kept ? "heat" : undefined);
    this.#explorer.go(
      kept ?? { place: around === undefined ? {} : { around, radius } },
      select?.nodeId ?? select?.value,
    );
  }

  #compare(comparison: Comparison | undefined): void {
    this.#daemon.comparison = comparison;
    this.#side.close();
    this.#explorer.go({ place: {} });
  }

  #ask(change: Question, topic?: Answer): void {
    const question = (this.#daemon.question = withChange(this.#daemon.question, change));
    this.#host.post({ type: "asked", question });
    this.#awaited = topic;
    // The daemon opens the way to the worst culprit.
    if (change.referencePath) this.#explorer.go({ place: {} });
    else this.#explorer.refresh();
    if (this.#side.topic === "sizes") void this.#sizes.update();
    if (this.#side.topic === "targets") void this.#showTargets();
  }

  #toggleCost(): void {
    if (this.#daemon.question.cost) this.#toggleList("heat");
    else this.#ask({ cost: "bytes" }, "heat");
  }

  async #showTargets(): Promise<void> {
    const actions = {
      choose: (target: string[]) => this.#ask({ target }),
      reveal: (id: string) => this.#revealFromList(id),
      fixFor: this.#actions.fixFor,
    };
    if (this.#side.topic !== "targets") this.#side.show("targets", "Targets", []);
    const content = await this.#daemon.ask("model/viewTargets", {}).then(
      (shown) => targetList(shown, actions),
      (error: unknown) => [
        ...targetList({ available: [], targets: [] }, actions, this.#daemon.question.target),
        html("p", "problem", messageOf(error)),
      ],
    );
    if (this.#side.topic === "targets") this.#side.show("targets", "Targets", content);
  }

  #export(): void {
    const { drawing } = this.#explorer;
    if (drawing) this.#host.post({ type: "saveSvg", svg: exportSvg(drawing) });
  }

  #notify(text: string, isFailure = false): void {
    this.#notice.className = isFailure ? "notice failure" : "notice";
    fill(
      this.#notice,
      text && html("span", "", ...prose(text)),
      text && iconButton("close", "Dismiss", () => this.#notify("")),
    );
  }

  #keepPlace(): void {
    clearTimeout(this.#keeping);
    this.#keeping = setTimeout(
      () => this.#host.keep({ ...this.#explorer.bookmark, question: this.#daemon.question } satisfies Kept),
      150,
    );
  }

  #onMoved(): void {
    const { drawing, viewport } = this.#explorer;
    if (!drawing) return;
    const { sight } = viewport;
    this.#overview.follow(sight);
    this.#trail.follow(drawing, sight);
    this.#keepPlace();
  }

  #onDrawn(drawing: Drawing): void {
    const { picture, boxes } = drawing;
    this.#overview.show(drawing);
    const explorer = this.#explorer;
    const { around, radius = 1, graph } = explorer.place;
    const { comparison } = this.#daemon;
    const isLive = this.#host.kind !== "snapshot";
    const leave = () => explorer.showWholeGraph();
    const leaveComparison = () => {
      this.#host.post({ type: "comparisonClosed" });
      this.#compare(undefined);
    };
    const centre = boxes.get(picture.focus);
    fill(
      this.#status,
      html("span", "note size", counted(picture.nodes, "node")),
      leftOutChip(this.#host.leftOut ?? 0),
      faultChip(picture, () => this.#toggleList("faults")),
      ...this.#questionChips(picture),
      comparison &&
        comparisonChip(
          picture,
          comparison,
          () => this.#toggleList("changes"),
          isLive ? leaveComparison : undefined,
        ),
      graph && functionChip(graph, leave),
      isLive &&
        around !== undefined &&
        neighbourhoodChip(
          centre?.name ?? centre?.title ?? around,
          radius,
          (wider) => explorer.showAround(around, wider),
          leave,
        ),
    );
    const topic = this.#awaited ?? this.#side.topic;
    this.#awaited = undefined;
    if (topic) this.#showList(topic);
  }

  #questionChips({ heat }: Picture): Child[] {
    const { dims = [], target = [], referencePath = "" } = this.#daemon.question;
    const isLive = this.#host.kind !== "snapshot";
    const chip = (topic: Answer, text: string, remark: Child, leaveLabel: string, without: Question) =>
      questionChip(
        [html("span", "name", text), remark],
        () => this.#toggleList(topic),
        leaveLabel,
        isLive ? () => this.#ask(without) : undefined,
      );
    const run = heat?.run;
    const verdict =
      run && html("span", `count ${run.agree ? "added" : "error"}`, run.agree ? "agrees" : "does not agree");
    return [
      dims.length > 0 && chip("sizes", dims.join(", "), undefined, "Leave the sizes open", { dims: [] }),
      heat &&
        !run &&
        chip("heat", heatTitles[heat.measure], html("span", "note", heat.whole), "Leave the heat map", {
          cost: undefined,
        }),
      target.length > 0 &&
        chip(
          "targets",
          `For ${target.map((each) => each.replace(/^.*\//, "")).join(", ")}`,
          undefined,
          "Leave the targets",
          { target: this.#host.kind === "webview" ? undefined : [] },
        ),
      run &&
        chip("heat", `Run against ${referencePath.replace(/^.*\//, "")}`, verdict, "Leave the heat map", {
          referencePath: undefined,
        }),
    ];
  }

  /** The list stays open, so that one can go through it. */
  #revealFromList(id: string): void {
    this.#keepsList = true;
    this.#explorer.reveal(id);
  }

  #showList(topic: Topic): void {
    const picture = this.#explorer.drawing?.picture;
    const reveal = (id: string) => this.#revealFromList(id);
    if (topic === "sizes" && this.#host.kind !== "snapshot") {
      if (this.#side.topic !== topic) this.#side.show(topic, "Sizes", [this.#sizes.element]);
      void this.#sizes.update();
    }
    if (topic === "targets" && this.#host.kind !== "snapshot") void this.#showTargets();
    const ask = this.#host.kind === "snapshot" ? undefined : (change: Question) => this.#ask(change);
    if (topic === "heat" && picture?.heat)
      this.#side.show(topic, heatTitles[picture.heat.measure], heatList(picture.heat, reveal, ask));
    else if (topic === "heat") this.#side.close();
    if (topic === "keys") this.#side.show(topic, "Keys", keyList());
    if (topic === "faults" && picture) this.#side.show(topic, "Faults", faultList(picture, reveal));
    if (topic === "changes" && picture) this.#side.show(topic, "Changes", changeList(picture, reveal));
  }

  #toggleList(topic: Topic): void {
    this.#daemon.cancel("model/viewNode");
    if (this.#side.topic === topic) this.#side.close();
    else this.#showList(topic);
  }

  #onSelected(box: Box | undefined, byUser: boolean): void {
    this.#keepPlace();
    const target = box && targetOf(box);
    if (byUser && target) this.#host.post({ type: "selected", target });
    const showsList = this.#side.topic !== undefined && this.#side.topic !== "details";
    const keepsList = showsList && (this.#keepsList || !byUser || !box);
    if (byUser) this.#keepsList = false;
    this.#daemon.cancel("model/viewNode");
    if (keepsList) return;
    if (!box) this.#side.close();
    else if (byUser || this.#side.topic) void this.#showDetails(box, byUser);
  }

  async #showDetails(box: Box, byUser: boolean): Promise<void> {
    const title = box.kind === "input" || box.kind === "output" ? `Graph ${box.kind}` : box.title;
    if (!isVertex(box)) {
      this.#side.show("details", title, groupDetails(box, this.#actions));
      return;
    }
    // The panel takes its room at once, so that the picture is placed in what is left.
    if (this.#side.topic !== "details") this.#side.show("details", title, []);
    try {
      const details = await this.#daemon.ask("model/viewNode", { name: box.id });
      this.#side.show("details", details.op ?? title, nodeDetails(box, details, this.#actions));
    } catch (error) {
      this.#side.show("details", title, [html("p", "problem", messageOf(error))]);
    }
    const rect = this.#explorer.drawing?.rectOf(box.id);
    if (rect && byUser && !box.open) this.#explorer.viewport.bringIntoSight(rect);
  }

  #stepThroughFindings(step: 1 | -1): void {
    const picture = this.#explorer.drawing?.picture;
    const findings = picture?.comparison
      ? [...picture.comparison.others, ...picture.comparison.changes]
      : (picture?.heat?.hottest ?? picture?.faults ?? []);
    const ids = [...new Set(findings.flatMap(({ id }) => id ?? []))];
    const current = ids.indexOf(this.#explorer.selection?.id ?? "");
    const next = ids.at(current < 0 ? Math.min(step, 0) : (current + step) % ids.length);
    if (next !== undefined) this.#explorer.reveal(next);
  }

  #back(): void {
    const { place, viewport } = this.#explorer;
    viewport.element.focus();
    this.#daemon.cancel("model/viewNode");
    if (this.#side.topic) this.#side.close();
    else if (this.#host.kind !== "snapshot" && (place.around ?? place.graph)) this.#explorer.showWholeGraph();
    else this.#explorer.select(undefined);
  }
}
