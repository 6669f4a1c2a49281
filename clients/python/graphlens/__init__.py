"""Check, query and rewrite neural-network graphs through the graphlens daemon."""

from graphlens._connection import Connection, Error, call
from graphlens._display import View
from graphlens._methods import (
    apply,
    check,
    compare,
    cost,
    diff,
    extract,
    find,
    fix,
    info,
    node,
    preview,
    run,
    sizes,
    targets,
    tensor,
    text,
    trace,
    view,
)
from graphlens._verify import Verdict, verify
from graphlens.results import Report

__all__ = [
    "Connection",
    "Error",
    "Report",
    "Verdict",
    "View",
    "apply",
    "call",
    "check",
    "compare",
    "cost",
    "diff",
    "extract",
    "find",
    "fix",
    "info",
    "node",
    "preview",
    "run",
    "sizes",
    "targets",
    "tensor",
    "text",
    "trace",
    "verify",
    "view",
]
