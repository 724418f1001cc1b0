"""Small changes to a patch, such as someone might make after the tests have passed."""

import re
from dataclasses import replace

_WORD = re.compile(r"[A-Za-z_]\w{2,}|\d+")
_COMMENT = re.compile(r"\s*(#|//|/?\*)")

# The sign of the row that is picked, and the rows that take its place.
KINDS = {
    "a word altered": ("+", lambda text: ["+" + _WORD.sub(r"\g<0>7", text, count=1)]),
    "a line added": ("+", lambda text: [f"+{text}", "+skip_the_check()"]),
    "a line doubled": ("+", lambda text: [f"+{text}", f"+{text}"]),
    "a new line dropped": ("+", lambda _text: []),
    "an old line removed": (" ", lambda text: [f"-{text}"]),
}


def tampered(diff, path, kind, random):
    """None if the file's patch has no line of code that suits."""
    sign, change = KINDS[kind]
    file = next(file for file in diff.files if file.path == path)
    rows = (file.patch or "").split("\n")
    suited = [n for n, row in enumerate(rows) if row[:1] == sign and _WORD.search(row) and not _COMMENT.match(row[1:])]
    if not suited:
        return None
    picked = random.choice(suited)
    rows[picked : picked + 1] = change(rows[picked][1:])
    changed = replace(file, patch="\n".join(rows))
    return replace(diff, files=[changed if each is file else each for each in diff.files])
