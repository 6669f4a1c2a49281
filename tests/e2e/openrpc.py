"""Holds the daemon's answers to protocol/openrpc.json, which must name every field that they have."""

import json

import jsonschema
from harness import ROOT

DOCUMENT = json.loads((ROOT / "protocol/openrpc.json").read_text())
METHODS = {method["name"]: method for method in DOCUMENT["methods"]}
METHOD_OF_COMMAND = {
    **{
        name: f"model/{name}"
        for name in (
            "info",
            "cost",
            "node",
            "find",
            "trace",
            "tensor",
            "diff",
            "fix",
            "extract",
            "run",
            "compare",
        )
    },
    "passes": "pass/list",
    "preview": "pass/preview",
    "apply": "pass/apply",
}
# Validation is slow, and the items of a list are alike.
MOST_ITEMS = 12


def closed(schema, *, is_whole=True):
    """The schema, refusing fields that it does not name. A part of an `allOf` leaves that to the whole."""
    result = dict(schema)
    if "items" in schema:
        result["items"] = closed(schema["items"])
    if "properties" in schema:
        result["properties"] = {name: closed(each) for name, each in schema["properties"].items()}
    if is_whole and schema.keys() & {"$ref", "allOf", "anyOf", "properties"}:
        result["unevaluatedProperties"] = False
    return result


COMPONENTS = {
    "schemas": {
        name: closed(each, is_whole=False) for name, each in DOCUMENT["components"]["schemas"].items()
    }
}


def parameters_of(method):
    shared = DOCUMENT["components"]["contentDescriptors"]
    return [
        shared[each["$ref"].split("/")[-1]] if "$ref" in each else each for each in METHODS[method]["params"]
    ]


def sample_of(value):
    if isinstance(value, dict):
        return {key: sample_of(each) for key, each in value.items()}
    return [sample_of(each) for each in value[:MOST_ITEMS]] if isinstance(value, list) else value


def validate(schema, value):
    validator = jsonschema.Draft202012Validator(closed(schema) | {"components": COMPONENTS})
    strays = [f"{error.json_path}: {error.message}" for error in validator.iter_errors(sample_of(value))]
    assert not strays, f"protocol/openrpc.json does not describe this: {strays}"


def validate_result(method, result):
    validate(METHODS[method]["result"]["schema"], result)


def validate_parameters(method, params):
    parameters = parameters_of(method)
    schema = {
        "properties": {each["name"]: each["schema"] for each in parameters},
        "required": [each["name"] for each in parameters if each.get("required")],
    }
    validate(schema, params)
