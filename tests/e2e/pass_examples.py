"""The examples in tests/passes, and the part of docs/passes.md that is made from them.

Each pass has one file, NAME.txt:

    What the manual says of the pass, in Markdown.

    === The title of an example
    pass: NAME:key=value     (if not just NAME)
    shapes: x=2,3 y=4        (to run it at; an open size is otherwise 2)
    run: no                  (if onnxruntime cannot run the original)
    doc: yes                 (the manual shows the first example, and those that say so)
    A model in ONNX's syntax. With no header, it has IR version 10 and opset 21.
    --- result
    The text view of the result, or "no change"; then what was skipped.

`./dev python tests/e2e/pass_examples.py [NAME...]` fills in the results and writes the manual. Read the diff.
"""

import re
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import onnx
from equivalence import parse
from harness import ROOT, Daemon

FOLDER = ROOT / "tests" / "passes"
MANUAL = ROOT / "docs" / "passes.md"
MARKER = "<!-- What follows is made by tests/e2e/pass_examples.py from tests/passes. -->\n"
RESULT = "--- result\n"
SETTING = re.compile(r"^(pass|shapes|run|doc): (.*)\n", re.MULTILINE)


@dataclass
class Example:
    name: str
    title: str
    source: str
    result: str

    @property
    def settings(self):
        return {"pass": self.name} | dict(SETTING.findall(self.source))

    @property
    def shapes(self):
        pairs = (shape.split("=") for shape in self.settings.get("shapes", "").split())
        return {name: [int(size) for size in sizes.split(",") if size] for name, sizes in pairs}

    def save(self, folder):
        path = Path(folder) / "before.onnx"
        onnx.save(parse(SETTING.sub("", self.source)), path)
        return path


def load(name):
    """The text for the manual, and the examples."""
    prose, *sections = re.split(r"^=== ", (FOLDER / f"{name}.txt").read_text(), flags=re.MULTILINE)
    examples = []
    for section in sections:
        title, _, rest = section.partition("\n")
        source, _, result = rest.partition(RESULT)
        examples.append(Example(name, title, source.rstrip() + "\n", result.strip()))
    return prose.strip(), examples


def names():
    return sorted(path.stem for path in FOLDER.glob("*.txt"))


def view(rpc, path):
    return rpc.call("model/text", path=path)["text"].strip()


def describe(rpc, applied):
    """An example's result, from that of `pass/apply`."""
    lines = [view(rpc, applied["output"]) if applied["steps"] else "no change"]
    for skip in applied["skipped"]:
        place = f" {skip['node'] or skip['op']}" if skip["nodeId"] else ""
        lines.append(f"{'refused' if skip['refused'] else 'skipped'}{place}: {skip['reason']}")
    lines += [f"{kind} {fault['code']}" for kind in ("resolved", "introduced") for fault in applied[kind]]
    return "\n".join(lines)


def manual_section(rpc, entry, folder):
    prose, examples = load(entry["name"])
    lossy = " It is lossy." if entry["lossy"] else ""
    parts = [f"### {entry['name']}", f"{entry['summary']}.{lossy} {prose}".strip()]
    if entry["steps"]:
        parts.append("Its steps: " + ", ".join(f"`{step}`" for step in entry["steps"]) + ".")
    if entry["options"]:
        rows = [f"| `{o['name']}` | {o['default'] or ''} | {o['summary']} |" for o in entry["options"]]
        parts.append("\n".join(["| Option | Default | Meaning |", "| --- | --- | --- |", *rows]))
    for example in (e for e in examples if e is examples[0] or e.settings.get("doc") == "yes"):
        parts.append(f"{example.title}. Before:")
        parts.append(f"```\n{view(rpc, example.save(folder))}\n```")
        parts.append(f"After `{example.settings['pass']}`:")
        parts.append(f"```\n{example.result}\n```")
    return "\n\n".join(parts)


def manual(rpc, folder):
    """What docs/passes.md should hold."""
    entries = [entry for entry in rpc.call("pass/list")["passes"] if entry["name"] in names()]
    sections = [manual_section(rpc, entry, folder) for entry in entries]
    return MANUAL.read_text().partition(MARKER)[0] + MARKER + "\n" + "\n\n".join(sections) + "\n"


def fill_in_results(rpc, name, folder):
    prose, examples = load(name)
    sections = [prose + "\n"]
    for example in examples:
        passes = [example.settings["pass"]]
        output = Path(folder) / "after.onnx"
        applied = rpc.call("pass/apply", path=example.save(folder), passes=passes, output=output, force=True)
        sections.append(f"=== {example.title}\n{example.source}{RESULT}{describe(rpc, applied)}\n")
    (FOLDER / f"{name}.txt").write_text("\n".join(sections))


def main():
    with tempfile.TemporaryDirectory(prefix="graphlens-") as folder:
        daemon = Daemon(folder)
        try:
            rpc = daemon.connect()
            for name in sys.argv[1:] or names():
                fill_in_results(rpc, name, folder)
            MANUAL.write_text(manual(rpc, folder))
        finally:
            daemon.stop()


if __name__ == "__main__":
    main()
