"""Real and broken models, as an editor sees them."""

from collections import Counter
from random import Random

import pytest
from lsp_client import listing_uri


@pytest.mark.parametrize("folder", ["corpus/exports", "corpus/onnx", "cases/onnx"])
def test_an_editor_sees_what_the_cli_sees(editor, cli, shared, folder):
    paths = sorted((shared / folder).rglob("*.onnx"))
    assert paths
    for path in paths:
        status = editor.call("graphlens/openModel", path=path)
        severities = Counter(problem["severity"] for problem in cli.check(path)["diagnostics"])
        assert Counter(status["counts"]) == severities, path

        listing = editor.open_listing(path)
        for problem in editor.published()[listing_uri(path)]:
            assert listing.slice(problem["range"]), (path, problem)
        if not listing.text.startswith("#"):
            assert_names_lead_to_their_definitions(listing)
        listing.close()
        editor.call("graphlens/closeModel", path=path)
        editor.notifications.clear()


def assert_names_lead_to_their_definitions(listing):
    symbols = listing.call("documentSymbol")[0]["children"]
    for symbol in Random(1).sample(symbols, min(len(symbols), 10)):
        place = symbol["selectionRange"]["start"]
        assert listing.call("hover", position=place)["contents"]["value"], (listing.uri, symbol)
        if definition := listing.call("definition", position=place):
            name = listing.slice(definition["range"])
            for use in listing.call("references", position=place):
                assert listing.slice(use["range"]) == name, (listing.uri, symbol)
