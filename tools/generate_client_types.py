"""Writes the Python and TypeScript clients' types from protocol/openrpc.json.

    ./dev python tools/generate_client_types.py

An object is named by its key in `components.schemas`, by its `title`, or else by the place where it stands.
"""

import json
import keyword
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

ROOT = Path(__file__).resolve().parent.parent
NOTICE = "Generated from protocol/openrpc.json by tools/generate_client_types.py. Do not edit."

Schema = dict[str, Any]


@dataclass
class Field:
    name: str
    type: str
    is_required: bool
    description: str | None


def pascal_case(text: str) -> str:
    return "".join(word[0].upper() + word[1:] for word in re.findall(r"[A-Za-z0-9]+", text))


class Generator(ABC):
    """Defines each type once, after those that it uses. An `allOf` becomes one type with all its fields."""

    scalars: ClassVar[dict[str, str]]
    anything: ClassVar[str]

    def __init__(self, document: Schema) -> None:
        self.document = document
        self.definitions: dict[str, str] = {}
        for name in document["components"]["schemas"]:
            self.named_type(name)
        self.methods = [method for method in document["methods"] if "result" in method]
        self.results = {
            method["name"]: self.type_of(method["result"]["schema"], pascal_case(method["name"]) + "Result")
            for method in self.methods
        }

    @abstractmethod
    def literal(self, values: list[Any]) -> str: ...
    @abstractmethod
    def array(self, item: str) -> str: ...
    @abstractmethod
    def mapping(self, value: str) -> str: ...
    @abstractmethod
    def alias(self, name: str, type_: str, description: str | None) -> str: ...
    @abstractmethod
    def record(self, name: str, fields: list[Field], description: str | None) -> str: ...
    @abstractmethod
    def text(self) -> str: ...

    def resolve(self, item: Schema) -> Schema:
        if "$ref" not in item:
            return item
        section, name = item["$ref"].split("/")[-2:]
        found: Schema = self.document["components"][section][name]
        return found

    def define(self, name: str, definition: str) -> str:
        if self.definitions.setdefault(name, definition) != definition:
            raise ValueError(f"two types would be called {name}: give one of them a title")
        return name

    def named_type(self, name: str) -> str:
        schema = self.document["components"]["schemas"][name]
        if name not in self.definitions and (type_ := self.type_of(schema, name)) != name:
            self.define(name, self.alias(name, type_, schema.get("description")))
        return name

    def type_of(self, schema: Schema, place: str) -> str:
        if "$ref" in schema:
            return self.named_type(schema["$ref"].split("/")[-1])
        if "enum" in schema:
            type_ = self.literal(schema["enum"])
            title = schema.get("title")
            return self.define(title, self.alias(title, type_, None)) if title else type_
        if "anyOf" in schema:
            return " | ".join(self.type_of(each, place) for each in schema["anyOf"])
        kinds = schema.get("type", "object" if "allOf" in schema else [])
        types = (self.type_of_kind(kind, schema, place) for kind in listed(kinds))
        return " | ".join(dict.fromkeys(types)) or self.anything

    def type_of_kind(self, kind: str, schema: Schema, place: str) -> str:
        if kind == "array":
            return self.array(self.type_of(schema.get("items", {}), place + "Item"))
        if kind != "object":
            return self.scalars[kind]
        if not schema.keys() & {"properties", "allOf"}:
            return self.mapping(self.type_of(schema.get("additionalProperties", {}), place + "Value"))
        name = schema.get("title", place)
        return self.define(name, self.record(name, self.fields_of(schema, name), schema.get("description")))

    def fields_of(self, schema: Schema, owner: str) -> list[Field]:
        fields: dict[str, Field] = {}
        for part in schema.get("allOf", []):
            inherited = self.fields_of(self.resolve(part), part.get("$ref", owner).split("/")[-1])
            fields |= {field.name: field for field in inherited}
        for name, each in schema.get("properties", {}).items():
            was_required = name in fields and fields[name].is_required
            type_ = self.type_of(each, owner + pascal_case(name))
            fields[name] = Field(name, type_, was_required, each.get("description"))
        for name in schema.get("required", []):
            fields[name].is_required = True
        return list(fields.values())


def listed(kinds: str | list[str]) -> list[str]:
    return [kinds] if isinstance(kinds, str) else kinds


def lines(parts: Iterable[str | None]) -> str:
    return "\n".join(part for part in parts if part)


class Python(Generator):
    scalars: ClassVar = {
        "integer": "int",
        "number": "float",
        "string": "str",
        "boolean": "bool",
        "null": "None",
    }
    anything = "Any"

    def literal(self, values: list[Any]) -> str:
        return f"Literal[{', '.join('None' if each is None else json.dumps(each) for each in values)}]"

    def array(self, item: str) -> str:
        return f"list[{item}]"

    def mapping(self, value: str) -> str:
        return f"dict[str, {value}]"

    @staticmethod
    def docstring(text: str | None, indent: str = "") -> str | None:
        return text and f'{indent}""{json.dumps(text)}""'

    def alias(self, name: str, type_: str, description: str | None) -> str:
        return lines([f"{name}: TypeAlias = {type_}", self.docstring(description)])

    def record(self, name: str, fields: list[Field], description: str | None) -> str:
        # Python 3.10 has no NotRequired, so required and optional fields need a class each.
        required = [field for field in fields if field.is_required]
        optional = [field for field in fields if not field.is_required]
        if not required or not optional:
            return self.typed_dict(name, fields, description)
        parts = [self.typed_dict(f"_{name}Required", required), self.typed_dict(f"_{name}Optional", optional)]
        body = self.docstring(description, "    ") or "    pass"
        return "\n\n\n".join([*parts, f"class {name}(_{name}Required, _{name}Optional):\n{body}"])

    def typed_dict(self, name: str, fields: list[Field], description: str | None = None) -> str:
        total = "" if fields[0].is_required else ", total=False"
        if any(keyword.iskeyword(field.name) for field in fields):
            items = (f'    "{field.name}": {field.type},' for field in fields)
            return lines([f'{name} = TypedDict("{name}", {{', *items, f"}}{total})"])
        body = (lines([f"    {f.name}: {f.type}", self.docstring(f.description, "    ")]) for f in fields)
        return lines([f"class {name}(TypedDict{total}):", self.docstring(description, "    "), *body])

    def text(self) -> str:
        head = [
            f'"""The types of the results.\n\n{NOTICE}\n"""\n',
            "from typing import Any, Literal, TypeAlias, TypedDict\n",
            "from graphlens._report import Report as Report",
        ]
        return "\n\n\n".join([lines(head), *self.definitions.values()]) + "\n"


class TypeScript(Generator):
    scalars: ClassVar = {kind: kind for kind in ("number", "string", "boolean", "null")} | {
        "integer": "number"
    }
    anything = "unknown"

    def literal(self, values: list[Any]) -> str:
        return " | ".join(map(json.dumps, values))

    def array(self, item: str) -> str:
        return f"({item})[]" if " | " in item else f"{item}[]"

    def mapping(self, value: str) -> str:
        return f"Record<string, {value}>"

    @staticmethod
    def comment(text: str | None, indent: str = "") -> str | None:
        return text and f"{indent}/** {text.replace('*/', '* /')} */"

    def alias(self, name: str, type_: str, description: str | None) -> str:
        return lines([self.comment(description), f"export type {name} = {type_};"])

    def record(self, name: str, fields: list[Field], description: str | None) -> str:
        body = (
            lines([self.comment(f.description, "  "), f"  {f.name}{'' if f.is_required else '?'}: {f.type};"])
            for f in fields
        )
        return lines([self.comment(description), f"export interface {name} {{", *body, "}"])

    def parameters_of(self, method: Schema) -> str:
        parameters = [self.resolve(each) for each in method["params"]]
        schema = {
            "type": "object",
            "properties": {each["name"]: each["schema"] for each in parameters},
            "required": [each["name"] for each in parameters if each.get("required")],
        }
        return self.type_of(schema, pascal_case(method["name"]) + "Params") if parameters else "object"

    def text(self) -> str:
        rows = [
            Field(
                json.dumps(name), f"{{ params: {self.parameters_of(method)}; result: {result} }}", True, None
            )
            for method, (name, result) in zip(self.methods, self.results.items(), strict=True)
        ]
        return (
            "\n\n".join([f"// {NOTICE}", *self.definitions.values(), self.record("Methods", rows, None)])
            + "\n"
        )


def generated_files() -> dict[Path, str]:
    document = json.loads((ROOT / "protocol/openrpc.json").read_text(encoding="utf-8"))
    return {
        ROOT / "clients/python/graphlens/results.py": Python(document).text(),
        ROOT / "editors/protocol.ts": TypeScript(document).text(),
    }


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.write_text(text, encoding="utf-8")
