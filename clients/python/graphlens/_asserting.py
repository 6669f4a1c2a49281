"""Gives a bare `assert result` a message.

Python asks the result only for its truth, so this reads the caller's bytecode.
"""

import dis
from itertools import islice
from types import FrameType

BETWEEN_STEPS = {"TO_BOOL", "NOT_TAKEN", "EXTENDED_ARG", "NOP"}


def fails_a_bare_assert(frame: FrameType) -> bool:
    """Whether the frame, once told "false", would raise an AssertionError without the user's message."""
    steps = (
        step
        for step in dis.get_instructions(frame.f_code)
        if step.offset >= frame.f_lasti and step.opname not in BETWEEN_STEPS
    )
    ahead = list(islice(steps, 3))
    if len(ahead) < 3 or not (ahead[0].opname.startswith("POP_JUMP") and ahead[0].opname.endswith("IF_TRUE")):
        return False
    _, load, after = ahead
    if load.opname == "LOAD_CONST":
        # pytest rewrites an assert to build its explanation from such a template.
        return "@pytest_ar" in frame.f_globals and str(load.argval).startswith("assert %(py")
    is_the_class = load.opname == "LOAD_ASSERTION_ERROR" or (
        load.opname == "LOAD_COMMON_CONSTANT" and load.argrepr == "AssertionError"
    )
    return is_the_class and after.opname == "RAISE_VARARGS"
