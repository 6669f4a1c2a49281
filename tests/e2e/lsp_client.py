"""An editor, as far as the tests of the language server need one. It talks to the real `graphlens lsp`."""

import json
import queue
import re
import subprocess
import threading
from urllib.parse import quote

from harness import TIMEOUT, Rpc, frame

CAPABILITIES = {
    "textDocument": {
        "hover": {"contentFormat": ["markdown"]},
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
    },
    "workspace": {"workspaceEdit": {"documentChanges": True}},
}
HEADER = '<ir_version: 8, opset_import: ["": 17]>\n'


def listing_uri(path, page=1):
    return f"graphlens:{quote(str(path))}.graph" + (f"-{page}" if page > 1 else "")


class Editor(Rpc):
    def __init__(self, daemon):
        pipe = subprocess.PIPE
        self.process = daemon.spawn("lsp", stdin=pipe, stderr=pipe, encoding=None)
        self.notifications = []
        self.encoding = "utf-16"
        self._responses = {}
        self._last_id = 0
        self._messages = queue.Queue()
        self._stream = self.process.stdout
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        while (message := Rpc.receive(self)) is not None:
            self._messages.put(message)
        self._messages.put(None)

    def close(self):
        self.process.stdin.close()
        self.process.wait(TIMEOUT)
        self._reader.join()
        self.process.stdout.close()
        self.process.stderr.close()

    def send(self, message):
        self.process.stdin.write(frame(message))
        self.process.stdin.flush()

    def receive(self):
        return self._messages.get(timeout=TIMEOUT)

    def _sort_next_message(self):
        message = self.receive()
        assert message is not None, "the server has ended"
        if "method" not in message:
            self._responses[message["id"]] = message
            return
        self.notifications.append(message)
        if "id" in message:
            self.send({"jsonrpc": "2.0", "id": message["id"], "result": None})

    def initialize(self, encoding="utf-16", settings=None, **capabilities):
        capabilities = CAPABILITIES | {"general": {"positionEncodings": [encoding]}} | capabilities
        result = self.call("initialize", capabilities=capabilities, initializationOptions=settings)
        self.encoding = result["capabilities"]["positionEncoding"]
        self.legend = result["capabilities"]["semanticTokensProvider"]["legend"]
        self.notify("initialized")
        return self

    def wait_for(self, method, condition=lambda _: True):
        """Takes the first such message from the server, with those of its method that came before it."""
        while True:
            for message in [message for message in self.notifications if message["method"] == method]:
                self.notifications.remove(message)
                if condition(message["params"]):
                    return message["params"]
            self._sort_next_message()

    def problems(self, uri, condition=lambda _: True):
        def fits(params):
            return params["uri"] == uri and condition(params["diagnostics"])

        return self.wait_for("textDocument/publishDiagnostics", fits)["diagnostics"]

    def published(self):
        """The latest problems of each URI, among the messages so far."""
        method = "textDocument/publishDiagnostics"
        everything = [message["params"] for message in self.notifications if message["method"] == method]
        return {params["uri"]: params["diagnostics"] for params in everything}

    def content(self, uri):
        return self.call("workspace/textDocumentContent", uri=uri)["text"]

    def open_listing(self, path, page=1):
        uri = listing_uri(path, page)
        return Document(self, uri, self.content(uri))

    def open_text(self, path, text):
        return Document(self, path.as_uri(), text)


class Document:
    """An open document. Places in it are named by their text: 'Add(x, |bias' is the place at the bar."""

    def __init__(self, editor, uri, text):
        self.editor, self.uri, self.text, self.version = editor, uri, text, 1
        editor.notify("textDocument/didOpen", textDocument={"uri": uri, "version": 1, "text": text})

    def close(self):
        self.editor.notify("textDocument/didClose", textDocument={"uri": self.uri})

    def _units(self, text):
        return len(text.encode()) if self.editor.encoding == "utf-8" else len(text.encode("utf-16-le")) // 2

    def position(self, marked):
        offset = self.text.index(marked.replace("|", "")) + max(marked.find("|"), 0)
        lines = re.split("\r\n?|\n", self.text[:offset])
        return {"line": len(lines) - 1, "character": self._units(lines[-1])}

    def offset(self, position):
        lines = re.split("(?<=\n)|(?<=\r)(?!\n)", self.text)
        line = lines[position["line"]]
        widths = [self._units(line[:size]) for size in range(len(line) + 1)]
        return sum(map(len, lines[: position["line"]])) + widths.index(position["character"])

    def slice(self, span):
        return self.text[self.offset(span["start"]) : self.offset(span["end"])]

    def line(self, span):
        return self.text.split("\n")[span["start"]["line"]].strip()

    def call(self, method, **params):
        method = method if method.startswith("graphlens/") else f"textDocument/{method}"
        return self.editor.call(method, textDocument={"uri": self.uri}, **params)

    def at(self, method, marked, **params):
        return self.call(method, position=self.position(marked), **params)

    def hover(self, marked):
        return self.at("hover", marked)["contents"]["value"]

    def actions(self, marked, **context):
        place = self.position(marked)
        return self.call("codeAction", range={"start": place, "end": place}, context=context)

    def problems(self):
        """Those of the buffer's present version."""

        def fits(params):
            return params["uri"] == self.uri and params.get("version") == self.version

        return self.editor.wait_for("textDocument/publishDiagnostics", fits)["diagnostics"]

    def faults(self):
        return [(problem["code"], self.slice(problem["range"])) for problem in self.problems()]

    def edit(self, edits):
        """Applies LSP's text edits, and sends them as VS Code does: from the bottom up."""
        spans = [
            (self.offset(edit["range"]["start"]), self.offset(edit["range"]["end"]), edit) for edit in edits
        ]
        spans.sort(key=lambda span: span[:2], reverse=True)
        limit = len(self.text)
        for start, end, edit in spans:
            assert end <= limit, f"edits overlap: {json.dumps(edits)}"
            self.text = self.text[:start] + edit["newText"] + self.text[end:]
            limit = start
        self.send_changes([{"range": edit["range"], "text": edit["newText"]} for _, _, edit in spans])

    def send_changes(self, changes):
        self.version += 1
        document = {"uri": self.uri, "version": self.version}
        self.editor.notify("textDocument/didChange", textDocument=document, contentChanges=changes)

    def replace(self, old, new):
        self.edit([{"range": {"start": self.position(old), "end": self.position(old + "|")}, "newText": new}])

    def apply(self, workspace_edit):
        (change,) = workspace_edit["documentChanges"]
        assert change["textDocument"] == {"uri": self.uri, "version": self.version}
        self.edit(change["edits"])

    def tokens(self):
        """The text, type and modifiers of each semantic token."""
        data = self.call("semanticTokens/full")["data"]
        legend = self.editor.legend
        found, line, column = [], 0, 0
        for at in range(0, len(data), 5):
            down, right, size, kind, bits = data[at : at + 5]
            line, column = line + down, right + (0 if down else column)
            span = {
                "start": {"line": line, "character": column},
                "end": {"line": line, "character": column + size},
            }
            modifiers = [name for bit, name in enumerate(legend["tokenModifiers"]) if bits >> bit & 1]
            found.append((self.slice(span), legend["tokenTypes"][kind], *modifiers))
        return found
