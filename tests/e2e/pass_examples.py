"""The examples in tests/passes, and the parts of the manuals that are made from them.

Each pass has one file, NAME.txt:

    What the manual says of the pass, in Markdown.

    === The title of an example
    pass: NAME:key=value     (if not just NAME)
    shapes: x=2,3 y=4        (to run it at; an open size is otherwise 2)
    run: no                  (if onnxruntime cannot run the original, or the pass changes the numbers)
    doc: yes                 (the manual shows the first example, and those that say so)
    format: tensorflow       (or ge: the model is then a sketch, as in sketches.py)
    A model in ONNX's syntax. With no header, it has IR version 10 and opset 21.
    --- patterns.toml        (if the pass is to find this file beside the model)
    --- result
    The text view of the result, or "no change"; then what was skipped.

`./dev python tests/e2e/pass_examples.py [NAME...]` fills in the results and writes the manuals.
Read the diff.
"""

import difflib
import re
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import onnx
import sketches
from equivalence import parse
from harness import ROOT, Daemon

FOLDER = ROOT / "tests" / "passes"
MANUALS = {FOLDER: ROOT / "docs" / "passes.md", FOLDER / "ascend": ROOT / "docs" / "ascend-passes.md"}
MARKER = "<!-- What follows is made by tests/e2e/pass_examples.py from tests/passes. -->\n"
RESULT = "--- result\n"
PATTERNS = "--- patterns.toml\n"
SETTING = re.compile(r"^(pass|shapes|run|doc|format): (.*)\n", re.MULTILINE)


@dataclass
class Example:
    name: str
    title: str
    source: str
    result: str

    @property
    def settings(self):
        return {"pass": self.name, "format": "onnx"} | dict(SETTING.findall(self.source))

    @property
    def shapes(self):
        pairs = (shape.split("=") for shape in self.settings.get("shapes", "").split())
        return {name: [int(size) for size in sizes.split(",") if size] for name, sizes in pairs}

    @property
    def is_onnx(self):
        return self.settings["format"] == "onnx"

    @property
    def patterns(self):
        return self.source.partition(PATTERNS)[2]

    def save(self, folder):
        model = SETTING.sub("", self.source.partition(PATTERNS)[0])
        if self.patterns:
            (Path(folder) / "patterns.toml").write_text(self.patterns)
        if not self.is_onnx:
            return sketches.save(model, folder, self.settings["format"])
        path = Path(folder) / "before.onnx"
        onnx.save(parse(model), path)
        return path

    def output(self, folder):
        return Path(folder) / ("after.onnx" if self.is_onnx else "after.pbtxt")


def file_of(name):
    return next(FOLDER.rglob(f"{name}.txt"))


def load(name):
    """The text for the manual, and the examples."""
    prose, *sections = re.split(r"^=== ", file_of(name).read_text(), flags=re.MULTILINE)
    examples = []
    for section in sections:
        title, _, rest = section.partition("\n")
        source, _, result = rest.partition(RESULT)
        examples.append(Example(name, title, source.rstrip() + "\n", result.strip()))
    return prose.strip(), examples


def names():
    return sorted(path.stem for path in FOLDER.rglob("*.txt"))


def view(rpc, path):
    return rpc.call("model/text", path=path)["text"].strip()


def describe(rpc, example, applied):
    """An example's result, from that of `pass/apply`."""
    lines = [view(rpc, applied["output"]) if applied["steps"] else "no change"]
    for skip in applied["skipped"]:
        place = f" {skip['node'] or skip['op']}" if skip["nodeId"] else ""
        lines.append(f"{'refused' if skip['refused'] else 'skipped'}{place}: {skip['reason']}")
    for kind in ("resolved", "introduced"):
        for fault in applied[kind]:
            details = "" if example.is_onnx else f" ({fault['severity']}): {fault['message']}"
            lines.append(f"{kind} {fault['code']}{details}")
    return "\n".join(lines)


def change_text(before, result):
    """The lines of the text view that change, and what else the pass says. The whole model if none does."""
    lines = [line for line in result.splitlines() if not line.startswith("resolved ")]
    remarks = [line for line in lines if line.startswith(("no change", "skipped", "refused", "introduced "))]
    if "no change" in remarks:
        return "\n".join([before, *remarks])
    after = [line for line in lines if line not in remarks]
    old = before.splitlines()
    is_moved = sorted(old) == sorted(after)
    hunks = list(difflib.unified_diff(old, after, n=int(is_moved), lineterm=""))[2:]
    return "\n".join([line for line in hunks if not line.startswith("@@")] + remarks)


def manual_section(rpc, entry, folder):
    prose, examples = load(entry["name"])
    lossy = " It is lossy." if entry["lossy"] else ""
    parts = [f"### {entry['name']}", f"{entry['summary']}.{lossy} {prose}".strip()]
    # The section of lite-import has the options and an example for all its steps.
    is_lite_step = entry["converter"] == "mindspore-lite" and not entry["steps"]
    if entry["steps"]:
        parts.append("Its steps: " + ", ".join(f"`{step}`" for step in entry["steps"]) + ".")
    if is_lite_step and entry["options"]:
        parts.append("It takes " + ", ".join(f"`{option['name']}`" for option in entry["options"]) + ".")
    elif entry["options"]:
        rows = [f"| `{o['name']}` | {o['default'] or ''} | {o['summary']} |" for o in entry["options"]]
        parts.append("\n".join(["| Option | Default | Meaning |", "| --- | --- | --- |", *rows]))
    first = None if is_lite_step else examples[0]
    for example in (e for e in examples if e is first or e.settings.get("doc") == "yes"):
        call = example.settings["pass"]
        parts.append(example.title + (":" if call == example.name else f", with `{call}`:"))
        parts.append(f"```diff\n{change_text(view(rpc, example.save(folder)), example.result)}\n```")
        if example.patterns:
            parts += ["Its `patterns.toml` is:", f"```toml\n{example.patterns}```"]
    return "\n\n".join(parts)


def manual(rpc, examples, folder):
    """What the manual of that folder of examples should hold."""
    entries = [e for e in rpc.call("pass/list")["passes"] if (examples / f"{e['name']}.txt").exists()]
    sections = [manual_section(rpc, entry, folder) for entry in entries]
    return MANUALS[examples].read_text().partition(MARKER)[0] + MARKER + "\n" + "\n\n".join(sections) + "\n"


def fill_in_results(rpc, name, folder):
    prose, examples = load(name)
    sections = [prose + "\n"]
    for example in examples:
        passes = [example.settings["pass"]]
        output = example.output(folder)
        applied = rpc.call("pass/apply", path=example.save(folder), passes=passes, output=output, force=True)
        sections.append(f"=== {example.title}\n{example.source}{RESULT}{describe(rpc, example, applied)}\n")
    file_of(name).write_text("\n".join(sections))


def main():
    with tempfile.TemporaryDirectory(prefix="graphlens-") as folder:
        daemon = Daemon(folder)
        try:
            rpc = daemon.connect()
            for name in sys.argv[1:] or names():
                fill_in_results(rpc, name, folder)
            for examples, page in MANUALS.items():
                page.write_text(manual(rpc, examples, folder))
        finally:
            daemon.stop()


if __name__ == "__main__":
    main()
