import { button, fill, html, icon } from "../dom.ts";
import type { Matches } from "../../../protocol.ts";
import { counted, messageOf } from "../wording.ts";

export class SearchBox {
  readonly element: HTMLElement;
  readonly #input = html("input");
  readonly #list = html("div", "matches");
  readonly #find: (text: string) => Promise<Matches>;
  /** Of the text that is typed now. */
  #listed = Promise.resolve();
  #options: HTMLElement[] = [];
  #active = 0;
  readonly #choose: (id: string | undefined) => void;

  /** How many nodes the search cannot reach. */
  leftOut = 0;

  /** `choose` is told nothing if the user gave up. */
  constructor(find: (text: string) => Promise<Matches>, choose: (id: string | undefined) => void) {
    this.#find = find;
    this.#choose = choose;
    this.#input.placeholder = this.#input.ariaLabel = "Find a node, op or value";
    this.#input.role = "combobox";
    this.#input.spellcheck = false;
    this.#list.role = "listbox";
    this.element = html("div", "search", icon("search"), this.#input, this.#list);
    for (const type of ["input", "focus"])
      this.#input.addEventListener(type, () => {
        this.#listed = this.#update();
      });
    this.#input.addEventListener("keydown", (event) => this.#press(event));
    // The list is shown only while the input has the focus.
    this.#list.addEventListener("pointerdown", (event) => event.preventDefault());
  }

  focus(): void {
    this.#input.focus();
    this.#input.select();
  }

  async #update(): Promise<void> {
    const text = this.#input.value.trim();
    let note = "";
    try {
      const { total, matches } = await this.#find(text);
      this.#options = matches.map(({ id, title, name, value }) => {
        const option = button(
          "match",
          () => this.#choose(id),
          html("b", "", title),
          html("span", "", value ?? name ?? id),
        );
        option.role = "option";
        option.tabIndex = -1;
        return option;
      });
      if (total > matches.length) note = `The first ${matches.length} of ${total.toLocaleString("en-US")}`;
      if (text && total === 0) note = "Nothing matches";
      if (text && this.leftOut > 0)
        note = `${note || "Only these match"} in this file, which leaves out ${counted(this.leftOut, "node")} of the model`;
    } catch (error) {
      this.#options = [];
      note = messageOf(error);
    }
    fill(this.#list, ...this.#options, note && html("div", "note", note));
    this.#activate(0);
  }

  #activate(position: number): void {
    this.#active = (position + this.#options.length) % Math.max(1, this.#options.length);
    this.#options.forEach((option, each) => (option.ariaSelected = String(each === this.#active)));
    this.#options[this.#active]?.scrollIntoView({ block: "nearest" });
  }

  #press(event: KeyboardEvent): void {
    if (event.key === "Escape") this.#choose(undefined);
    else if (event.key === "Enter") void this.#listed.then(() => this.#options[this.#active]?.click());
    else if (event.key === "ArrowDown") this.#activate(this.#active + 1);
    else if (event.key === "ArrowUp") this.#activate(this.#active - 1);
    else return;
    event.preventDefault();
  }
}
