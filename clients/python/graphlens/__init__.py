"""Check, query and rewrite neural-network graphs through the graphlens daemon."""

from graphlens._connection import Connection, Error, call
from graphlens._methods import (
    apply,
    check,
    diff,
    extract,
    find,
    fix,
    info,
    node,
    preview,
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
    "diff",
    "extract",
    "find",
    "fix",
    "info",
    "node",
    "preview",
    "sizes",
    "tensor",
    "text",
    "trace",
    "verify",
]
