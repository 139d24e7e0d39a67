"""Turns numba's long errors into one short cause, with the game's own file and line."""

import os
import re
import types

from ecs_dino.jit.user_code.access import CAUSE_MARKS, CannotCompile

_CAUSES = {
    f"{CAUSE_MARKS[0]}(.*?){CAUSE_MARKS[1]}": "{}",
    r"NRT required|reflected list|list\(|DictType|unicode_type|ListType": (
        "it makes a list, a dict, a string or an array; use numbers and tuples, or a resource"
    ),
    r"Cannot bind|too many positional|missing a required": "a call has arguments it cannot take",
    r"compiles it to call (?:numba_|npy_)?(\w+)": "it cannot use {}",
    r"Unknown attribute '\w+' of type (?:Construction|Attribute)\(": (
        "it can only hand an object on, to the world or to an @uncompiled method"
    ),
    r"CALL_FUNCTION_EX": "a call has both * and other arguments; unpack it on a line before",
    r"scipy": "it cannot use numpy's linear algebra",
    r"Untyped global name '(\w+)'": "it cannot call {}",
    r"Unknown attribute '(\w+)' of type Module\(<module '([\w.]+)'": "it cannot use {1}.{0}",
    r"Unknown attribute '(\w+)' of type (\w+)": "{1} has no {0}",
    r"Cannot unify (\w+).*? and (\w+).*? for '\$?([a-zA-Z_]+)": "{2} is both {0} and {1}",
    r">>> [^\n]*Enum<|class\(\w*Enum": "it can only compare enums; use an int .value",
    r"No implementation of function.*?>>> (\w+)\((.{0,80}?)\)?\n": "there is no {}({})",
    r"No implementation of function Function\(<(?:built-in )?\w+ '?(\w+)": "it cannot call {} so",
}


def explained(error: Exception, code: types.CodeType, files: set[str]) -> CannotCompile:
    """At the first place among `files` that the error names, or else at the start of `code`."""
    text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    found = re.findall(r'File "(.+?)", line (\d+)|at (\S.*?) \((\d+)', text)
    places = [(a or c, int(b or d)) for a, b, c, d in found]
    known = {os.path.abspath(file): file for file in files}
    file, line = next(
        ((known[os.path.abspath(f)], n) for f, n in places if os.path.abspath(f) in known),
        (code.co_filename, code.co_firstlineno),
    )
    return CannotCompile(_cause(text), file, line)


def _cause(text: str) -> str:
    # The outermost call that failed is the game's own, and any inside it are numba's.
    inside_numba = re.search(
        r">>> (?:npy_)?(\w+)\(.*Rejected as the implementation", text, re.DOTALL
    )
    if inside_numba and CAUSE_MARKS[0] not in text and not re.search(r"NRT required|Enum<", text):
        return f"it cannot use {inside_numba[1]} with these types"
    for pattern, wording in _CAUSES.items():
        if found := re.search(pattern, text, re.DOTALL):
            return wording.format(*found.groups())
    lines = (line.strip() for line in text.splitlines() if not line.startswith(("Failed in", "- ")))
    return next(filter(None, lines), "this is beyond what numba compiles")[:200].rstrip(".")
