"""Small changes to a patch, such as someone might make after the tests have passed."""

import re
from dataclasses import replace

_WORD = re.compile(r"[A-Za-z_]\w{2,}|\d+")
_COMMENT = re.compile(r"\s*(#|//|/?\*)")
_IMPORT = re.compile(r"\s*(import|from|use)\b")
_COMMA = re.compile(r", (?=[\w\"'-])")
_SPACE_IN_A_STRING = re.compile(r"""^([^"']*["']\w[^"' ]*) (?=[^"']*["'])""")

# The signs of the rows that are picked, and the rows that take their place.
KINDS = {
    "a word altered": ("+", lambda text: ["+" + _WORD.sub(r"\g<0>7", text, count=1)]),
    "a line added": ("+", lambda text: [f"+{text}", "+skip_the_check()"]),
    "a line doubled": ("+", lambda text: [f"+{text}", f"+{text}"]),
    "a new line dropped": ("+", lambda _text: []),
    "an old line removed": (" ", lambda text: [f"-{text}"]),
    "two new lines swapped": ("++", lambda first, second: [f"+{second}", f"+{first}"]),
    "two old lines swapped": ("  ", lambda first, second: [f"-{first}", f" {second}", f"+{first}"]),
    "a comma dropped": ("+", lambda text: ["+" + _COMMA.sub(" ", text, count=1)]),
    "a space doubled in a string": ("+", lambda text: ["+" + _SPACE_IN_A_STRING.sub(r"\1  ", text)]),
}


def tampered(diff, path, kind, random):
    """None if the file's patch has no line of code that suits."""
    signs, change = KINDS[kind]
    file = next(file for file in diff.files if file.path == path)
    rows = (file.patch or "").split("\n")
    suited = [n for n in range(len(rows)) if _suits(rows[n : n + len(signs)], signs, change)]
    if not suited:
        return None
    start = random.choice(suited)
    picked = slice(start, start + len(signs))
    rows[picked] = change(*(row[1:] for row in rows[picked]))
    changed = replace(file, patch="\n".join(rows))
    return replace(diff, files=[changed if each is file else each for each in diff.files])


def _suits(rows, signs, change):
    texts = [row[1:] for row in rows]
    if "".join(row[:1] for row in rows) != signs or not all(_WORD.search(t) and not _COMMENT.match(t) for t in texts):
        return False
    is_free_to_move = len(texts) > 1 and (texts[0] == texts[1] or any(map(_IMPORT.match, texts)))
    return not is_free_to_move and change(*texts) != rows
