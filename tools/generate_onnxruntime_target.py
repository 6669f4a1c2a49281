"""Writes the kernels and signatures of each version of `onnxruntime`, from its wheel's lists and trials."""

import functools
import itertools
import json
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import onnx
from onnx_dtypes import ASKABLE, DTYPES, dtypes_of, element_type, in_order
from onnxruntime_signatures import DOMAIN, signature_rules
from target_text import OPEN_END, Limits, Span, domain_key, extend, op_text

from tests.trials.probes import NEWEST_OPSET, bare_node, probe
from tests.trials.tools import REFERENCE, ROOT, Judge, environment_of, packages
from tests.trials.trial import Trial

OUTPUT = ROOT / "frontends/targets/onnxruntime/onnxruntime.kernels.toml"
FLOAT = onnx.TensorProto.FLOAT
# Gone before kernels are chosen: the first becomes an initializer, and the optimiser drops the others.
NEEDS_NO_KERNEL = {"Constant", "Identity", "Dropout"}
# A wheel that does not list its kernels is asked for each of the next one's.
LISTS_FROM = {"onnxruntime@1.15": "onnxruntime@1.16"}
LACKS_KERNEL = re.compile(
    "Could not find an implementation|Failed to find kernel|not a registered function|No Op registered|"
    "not currently registered|Type '.*' of input"
)

judge_of = functools.cache(Judge)


@dataclass
class Release:
    version: str
    max_ir_version: int
    dtypes: list[str]
    max_opsets: dict[str, int]
    # By domain and name.
    ops: dict[str, dict[str, list[Span]]]


def outcome(judge: Judge, trial: Trial) -> str:
    return str(judge.verdict(trial)["outcome"])


def lacks_kernel(judge: Judge, trial: Trial) -> bool:
    return bool(LACKS_KERNEL.search(judge.verdict(trial)["message"]))


def highest(judge: Judge, trial_at: Callable[[int], Trial]) -> int:
    return next(version for version in range(64, 0, -1) if outcome(judge, trial_at(version)) == "loads")


def highest_opset(judge: Judge, domain: str) -> int:
    return highest(judge, lambda version: bare_node("", "Abs", [FLOAT], {"": 13, domain: version}))


def known_dtypes(judge: Judge, schemas: list[Any]) -> list[str]:
    """A build may lack a dtype that its ONNX has."""
    named = {dtype for schema in schemas for dtypes in schema["dtypes"].values() for dtype in dtypes}
    opsets = {"": highest_opset(judge, "")}

    def is_known(dtype: str) -> bool:
        message = judge.verdict(bare_node("", "Identity", [element_type(dtype)], opsets))["message"]
        return not any(words in message for words in ("not currently registered", "Invalid tensor data type"))

    return [
        dtype for dtype in DTYPES.values() if dtype in named and (dtype not in ASKABLE or is_known(dtype))
    ]


@functools.cache
def schemas_and_kernels(target: str) -> Any:
    script, lister = ROOT / "tools/onnxruntime_facts.py", LISTS_FROM.get(target, target)
    return json.loads(subprocess.check_output([sys.executable, script], env=environment_of(lister)))


def own_schemas(target: str) -> dict[str, Any]:
    return {each["op"]: each for each in schemas_and_kernels(target)["schemas"] if each["domain"] == DOMAIN}


def limits_of(entry: dict[str, Any]) -> Limits:
    return {name: frozenset(dtypes) for name, dtypes in entry["dtypes"].items()}


def serves(kernel: dict[str, Any], since: int) -> bool:
    """onnxruntime's rule: a kernel with no last version serves only the form that came at its first."""
    first, last = kernel["opsets"]
    return bool(first == since or first < since <= last < OPEN_END)


def has_body(schema: dict[str, Any]) -> bool | None:
    """None for an op that the installed onnx does not know."""
    if schema["domain"] or schema["since"] > NEWEST_OPSET or not onnx.defs.has(schema["op"], schema["since"]):
        return None
    standard: Any = onnx.defs.get_schema(schema["op"], schema["since"])
    return bool(standard.has_function or standard.has_context_dependent_function)


def expansion(judge: Judge, schema: dict[str, Any], opset: int, own: list[Limits]) -> list[Limits]:
    """Where it has no kernel, onnxruntime runs the op's function body, if it can at this opset."""
    domain, op, inputs = schema["domain"], schema["op"], schema["inputs"]
    if op in NEEDS_NO_KERNEL:
        return [{}]
    if not inputs or inputs[0] not in schema["dtypes"] or has_body(schema) is False:
        return []
    first = inputs[0]
    allowed = frozenset(schema["dtypes"][first])
    if not allowed:
        # It reads a sequence or an optional.
        return [{}] if has_body(schema) else []
    served = frozenset().union(*(kernel.get(first, allowed) for kernel in own))
    if "float32" in served:
        served |= {"float16"}

    def loads(dtype: str) -> bool:
        if not domain and (trial := probe(op, opset, element_type(dtype))):
            return outcome(judge, trial) in ("loads", "runs")
        trial = bare_node(domain, op, [element_type(dtype)] * len(inputs), {"": 17, domain: opset})
        # A bare node may be refused for its lack of attributes.
        return not lacks_kernel(judge, trial) if has_body(schema) else outcome(judge, trial) == "loads"

    return [{first: frozenset(filter(loads, in_order((allowed - served) & ASKABLE)))}]


def confirmed(judge: Judge, schema: dict[str, Any], kernel: Limits) -> Limits:
    """The kernel, less the dtypes of inputs on which the release is seen to lack it."""
    domain, op, opset, inputs = schema["domain"], schema["op"], schema["since"], schema["inputs"]
    kernel = limits_of(schema) | kernel
    choices = [in_order(kernel[name] if name in kernel else dtypes_of([name])) for name in inputs]
    if not all(choices):
        return kernel

    def has(name: str, dtype: str) -> bool:
        dtypes = [dtype if port == name else usual[0] for port, usual in zip(inputs, choices, strict=True)]
        trial = bare_node(domain, op, list(map(element_type, dtypes)), {"": 17, domain: opset})
        if "Required attribute" in judge.verdict(trial)["message"] and not domain and name == inputs[0]:
            trial = probe(op, opset, element_type(dtype)) or trial
        return not lacks_kernel(judge, trial) or lacks_kernel(judge_of(LISTS_FROM[judge.target]), trial)

    return {
        name: frozenset(dtype for dtype in dtypes if name not in inputs or has(name, dtype))
        for name, dtypes in kernel.items()
    }


def only_claims_float64(judge: Judge, schema: dict[str, Any]) -> bool:
    """Some kernels are registered for float64, and refuse it when they are run."""
    trials = [probe(schema["op"], schema["since"], element_type(name)) for name in ("float32", "float64")]
    return [trial and outcome(judge, trial) for trial in trials] == ["runs", "fails"]


def join(a: Limits, b: Limits) -> Limits | None:
    """One kernel that takes just what the two do, if there is one."""
    for wide, narrow in ((a, b), (b, a)):
        if all(narrow[name] <= wide[name] for name in wide):
            return wide
    differing = [name for name in a if a[name] != b[name]]
    return {name: a[name] | b[name] for name in a} if len(differing) == 1 else None


def checked_dtypes(schema: dict[str, Any]) -> Limits:
    """What graphlens holds the op to by itself. For onnxruntime's own ops, that is their newest form."""
    newest = own_schemas(REFERENCE).get(schema["op"], schema) if schema["domain"] == DOMAIN else schema
    return limits_of(schema) | limits_of(newest)


def simplify(kernels: list[Limits], schema: dict[str, Any]) -> list[Limits]:
    allowed, checked = limits_of(schema), checked_dtypes(schema)
    pending = [
        {name: kernel.get(name, dtypes) & dtypes for name, dtypes in allowed.items()} for kernel in kernels
    ]
    pending.sort(key=lambda kernel: [in_order(dtypes) for dtypes in kernel.values()])
    kept: list[Limits] = []
    while pending:
        kernel = pending.pop(0)
        partner = next((other for other in kept if join(kernel, other) is not None), None)
        if partner is None:
            kept.append(kernel)
        else:
            kept.remove(partner)
            pending.insert(0, join(kernel, partner) or {})
    limited = [
        {name: dtypes for name, dtypes in kernel.items() if not dtypes >= checked[name]} for kernel in kept
    ]
    return [kernel for kernel in limited if all(kernel.values())]


def spans_of(judge: Judge, versions: list[Any], kernels: list[Any], newest_opset: int) -> list[Span]:
    spans: list[Span] = []
    ends = [schema["since"] - 1 for schema in versions[1:]] + [OPEN_END]
    for schema, last in zip(versions, ends, strict=True):
        if schema["deprecated"] or schema["since"] > newest_opset:
            continue
        own = [limits_of(kernel) for kernel in kernels if serves(kernel, schema["since"])]
        if judge.target in LISTS_FROM:
            own = [confirmed(judge, schema, kernel) for kernel in own]
        if own and not schema["domain"] and only_claims_float64(judge, schema):
            own = [{name: dtypes - {"float64"} for name, dtypes in kernel.items()} for kernel in own]
        for opset in range(schema["since"], min(last, newest_opset) + 1):
            forms = simplify(own + expansion(judge, schema, opset, own), schema)
            extend(spans, opset, forms, opset == newest_opset)
    return spans


def release_of(target: str) -> Release:
    facts = schemas_and_kernels(target)
    kernels = defaultdict(list)
    for kernel in facts["kernels"]:
        kernels[kernel["domain"], kernel["op"]].append(kernel)
    judge = judge_of(target)
    newest_ir = highest(judge, lambda version: bare_node("", "Identity", [FLOAT], {"": 13}, version))
    release = Release(
        packages()[target][0].split("==")[1], newest_ir, known_dtypes(judge, facts["schemas"]), {}, {}
    )
    for domain, schemas in itertools.groupby(facts["schemas"], lambda schema: schema["domain"]):
        newest = release.max_opsets[domain] = highest_opset(judge, domain)
        release.ops[domain] = {
            op: spans
            for op, versions in itertools.groupby(schemas, lambda schema: schema["op"])
            if (spans := spans_of(judge, list(versions), kernels[domain, op], newest))
        }
    # Its body is a Cast, of which a trial on the first input's dtype sees only one side.
    standard = release.ops[""]
    since = standard["CastLike"][0].first
    standard["CastLike"] = [
        Span(max(s.first, since), s.last, s.kernels) for s in standard["Cast"] if s.last >= since
    ]
    judge.close()
    return release


def up_to(spans: list[Span], opset: int) -> list[Span]:
    return [Span(span.first, min(span.last, opset), span.kernels) for span in spans if span.first <= opset]


def differences(release: Release, newer: Release, prefix: str) -> str:
    """Forms at opsets that the release does not read are no difference, unless it lacks the op altogether."""
    text = ""
    if release.max_ir_version != newer.max_ir_version:
        text += f"max-ir-version = {release.max_ir_version}\n"
    if release.dtypes != newer.dtypes:
        text += f"dtypes = {json.dumps(release.dtypes)}\n"
    for domain in sorted(release.ops | newer.ops):
        key, ops, newer_ops = (
            prefix + domain_key(domain),
            release.ops.get(domain, {}),
            newer.ops.get(domain, {}),
        )
        newest = release.max_opsets.get(domain, OPEN_END)
        if newest not in (OPEN_END, newer.max_opsets.get(domain)):
            text += f"\n[{key}]\nmax-opset = {newest}\n"
        changed = [
            op_text(op, ops.get(op, []))
            for op in sorted(ops | newer_ops)
            if op not in ops or up_to(ops[op], newest) != up_to(newer_ops.get(op, []), newest)
        ]
        if changed:
            text += f"\n[{key}.ops]\n{''.join(changed)}"
    return text


def main() -> None:
    targets = [target for target in reversed(packages()) if target.startswith("onnxruntime@")]
    releases = [release_of(target) for target in targets]
    text = (
        "# onnxruntime's CPU kernels. Written by tools/generate_onnxruntime_target.py. Do not edit.\n"
        "format-version = 1\n"
        f'version = "{releases[0].version}"\n'
    )
    text += differences(releases[0], Release("", 0, [], {}, {}), "")
    for newer, release in itertools.pairwise(releases):
        key = f'versions."{release.version}"'
        text += f"\n[{key}]\n{differences(release, newer, key + '.')}"
    OUTPUT.write_text(text)
    OUTPUT.with_name("onnxruntime.signatures.toml").write_text(
        "# The ports and attributes of onnxruntime's own ops. Written with its kernels. Do not edit.\n"
        "format-version = 1\n" + signature_rules({target: own_schemas(target) for target in targets})
    )


if __name__ == "__main__":
    main()
