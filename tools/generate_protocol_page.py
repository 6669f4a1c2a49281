"""Writes docs/methods.md from protocol/openrpc.json.

./dev python tools/generate_protocol_page.py
"""

import json
import re
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from textwrap import indent
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parent.parent
OUTPUT = ROOT / "docs/methods.md"
INTRODUCTION = """\
# Methods and their results

<!-- Generated from protocol/openrpc.json by tools/generate_protocol_page.py. Do not edit. -->

This page lists every method of the [protocol](protocol.md), with its parameters and its result. \
These are also the results that commands print with `--format json`, \
and that the [Python package](python.md) returns.

A parameter or field that is marked `?` may be absent. Indented fields belong to the object above them, \
or to each item if that is a list or a map."""

Schema = dict[str, Any]


class Entry(NamedTuple):
    """A parameter or a field."""

    label: str
    type: str
    description: str
    fields: str = ""


def link(heading: str) -> str:
    anchor = re.sub(r"[^\w-]", "", heading.lower())
    return f"[{heading}](#{anchor})"


def referent(item: Schema) -> str:
    """The name of the component that a `$ref` leads to, or into."""
    return str(item["$ref"].split("/")[3])


def marked(name: str, *, is_required: bool) -> str:
    return f"`{name}`" if is_required else f"`{name}`?"


def listed(entries: Iterable[Entry]) -> str:
    """Neighbours that differ only in their names share a line."""
    lines = []
    for (type_, description, fields), run in groupby(entries, key=lambda entry: entry[1:]):
        labels = ", ".join(entry.label for entry in run)
        lines.append(f"- {labels} ({type_})" + (description and f": {description}"))
        lines += indent(fields, "  ").splitlines()
    return "\n".join(lines)


def type_of(schema: Schema) -> str:
    if "$ref" in schema:
        return ("as in " if "/properties/" in schema["$ref"] else "") + link(referent(schema))
    if "allOf" in schema:
        return " and ".join(map(type_of, schema["allOf"]))
    if "enum" in schema:
        return " or ".join("null" if each is None else f"`{each}`" for each in schema["enum"])
    if choices := schema.get("anyOf", schema.get("oneOf")):
        return ", or ".join(map(type_of, choices))
    kinds = schema.get("type", "anything")
    return " or ".join(type_of_kind(kind, schema) for kind in ([kinds] if isinstance(kinds, str) else kinds))


def type_of_kind(kind: str, schema: Schema) -> str:
    if kind == "array":
        container, item = "list", schema.get("items", {})
    elif kind == "object" and "additionalProperties" in schema:
        container, item = "map", schema["additionalProperties"]
    else:
        return kind
    inner = type_of(item)
    return f"{container} of ({inner})" if " or " in inner else f"{container} of {inner}"


def fields_of(schema: Schema) -> str:
    """Of an object, or of the objects in a list or a map. Those of a named type are in its own section."""
    if inner := schema.get("items", schema.get("additionalProperties")):
        return fields_of(inner)
    required = schema.get("required", [])
    return listed(
        Entry(
            marked(name, is_required=name in required),
            type_of(each),
            each.get("description", ""),
            fields_of(each),
        )
        for name, each in schema.get("properties", {}).items()
    )


def describe(subject: str, schema: Schema) -> list[str]:
    fields = fields_of(schema)
    if "allOf" in schema:
        return [f"{subject} has the fields of {type_of(schema)}{', and these:' if fields else '.'}", fields]
    return (
        [f"{subject} has these fields:", fields] if fields else [f"{subject} is of type {type_of(schema)}."]
    )


def parameter_entry(parameter: Schema) -> Entry:
    label = marked(parameter["name"], is_required=parameter.get("required", False))
    return Entry(label, type_of(parameter["schema"]), parameter.get("description", ""))


def method_section(method: Schema, common: dict[str, Schema]) -> list[str]:
    notes = [method["summary"], method.get("description", "")]
    if "result" not in method:
        sender = method["tags"][0]["name"] if "tags" in method else "sent by the client"
        notes.append(f"It is a notification, {sender}.")
    parts = [f"### {method['name']}", " ".join(filter(None, notes))]

    shared, own = [], []
    for each in method["params"]:
        parameter = common[referent(each)] if "$ref" in each else each
        # A second meaning of a common name, as the view has for `passes`, is described in place.
        if "$ref" in each and referent(each) == parameter["name"]:
            shared.append(parameter_entry(parameter).label)
        else:
            own.append(parameter_entry(parameter))
    if shared:
        parts.append(f"[Common parameters](#common-parameters): {', '.join(shared)}.")
    if own:
        parts += ["Its own parameters:", listed(own)]

    if "result" in method:
        parts += describe("The result", method["result"]["schema"])
    return parts


def page() -> str:
    document = json.loads((ROOT / "protocol/openrpc.json").read_text(encoding="utf-8"))
    components = document["components"]
    common = components["contentDescriptors"]

    parts = [INTRODUCTION, "## Methods", ", ".join(link(method["name"]) for method in document["methods"])]
    for method in document["methods"]:
        parts += method_section(method, common)

    entries = [parameter_entry(each) for key, each in sorted(common.items()) if key == each["name"]]
    parts += ["## Common parameters", listed(entries), "## Types"]
    for name, schema in sorted(components["schemas"].items()):
        parts += [f"### {name}", schema.get("description", ""), *describe(f"`{name}`", schema)]
    return "\n\n".join(filter(None, parts)) + "\n"


if __name__ == "__main__":
    OUTPUT.write_text(page(), encoding="utf-8")
