"""Check, query and rewrite neural-network graphs through the graphlens daemon."""

from graphlens._connection import Connection, Error, call
from graphlens._methods import (
    apply,
    check,
    compare,
    diff,
    extract,
    find,
    fix,
    info,
    node,
    preview,
    run,
    sizes,
    tensor,
    text,
    trace,
)
from graphlens._verify import Verdict, verify
from graphlens.results import Report

__all__ = [
    "Connection",
    "Error",
    "Report",
    "Verdict",
    "apply",
    "call",
    "check",
    "compare",
    "diff",
    "extract",
    "find",
    "fix",
    "info",
    "node",
    "preview",
    "run",
    "sizes",
    "tensor",
    "text",
    "trace",
    "verify",
]
