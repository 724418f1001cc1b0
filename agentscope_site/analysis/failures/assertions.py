"""What an assertion looks at, and whether it expects something else of that once it is rewritten."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from agentscope_site.analysis.changes.source_lines import code_lines, is_assertion, names_in

_LITERAL = (
    r""""(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|`[^`]*+`|(?<![\w.])-?\d[\d_.]*+(?:e-?\d++)?"""
    r"|\b(?:[Tt]rue|[Ff]alse|None|nil|null|undefined)\b"
)
# `Status.OK`, `http.StatusOK`, `Kind::Empty` and `ValueError`.
_CONSTANT = r"(?:(?<=\.)[A-Z_]{2,}+|(?<=\.)Status\w++|(?<=::)[A-Z]\w*+)\b(?!\()|\b(?:[A-Z]\w*Error|\w*Exception)\b"
_VALUE = re.compile(f"{_LITERAL}|{_CONSTANT}")
_LIST = re.compile(r"(?<![\w\])])\[(?:0, ?)*0?\]")
_EXPECTS = re.compile(
    r"\b(?:want|expect|exp\b|golden|tolerance|epsilon|[ar]tol\b)|^\.to[A-Z]|^if .*[!=<>]=? ", re.IGNORECASE
)
# What makes an assertion looser, or turns it round.
_QUALIFIER = re.compile(
    r"approx|CloseTo(?:\([^,()]*,)?|AlmostEqual|InDelta|allclose|isclose|toBe(?:Truthy|Falsy|Defined|Greater|Less)|expect\.any"
    r"|toContain|assertIn|is not None|[<>!]=|\.not\.|\bnot\b| or |\|\||(?:assert|require)\.?(?:False|Not)"
    r"|\b(?:abs|rel|[ar]tol|delta|places)="
)
_NAMES_A_CASE = re.compile(r"(?:[Cc]ase|[Dd]esc|[Ss]cenario|[Tt]est[Nn]ame): ")
_IMPORTS = re.compile(r"import |\} from ")
_ONLY_REPORTS = re.compile(r"t\.(?:Error|Fatal|Log)|\), f?[\"']")
# `result["total"]` and `rows[0]` say what is looked at, not what is expected.
_KEY = re.compile(r"""(?<=[\w\])])\[(?:["'][^"']*["']|\d+)\]""")
_ROW_OF_CASES = re.compile(r"[(\[{]0(?:, ?0)+[)\]}],?")
_CALL = re.compile(r"\b([A-Za-z_]\w{0,80})\(")
_ASSIGNED = re.compile(r"(?:(?:const|let|var|val|mut) )*(\w{1,80})(?:, \w{1,80})* :?= (?:await )?[\w.:]*?(\w+)\(")
_ONLY_COMPARES = re.compile(r"assert\w*|expect|require|to[A-Z]\w*|len|str|list|set|sorted|approx|(?:Error|Fatal)f?")
_COMMENT_OR_LITERAL = re.compile(rf"(?P<literal>{_LITERAL})|  # .*|(?<=[;,{{]) +// .*")
_FAILS_IF = re.compile(r"(?:\} else )?if !?(?:strings\.\w+|reflect\.DeepEqual|errors\.Is)\(")
_TELLING_TEXT = 8  # characters. A shorter value is in any output by chance
_WRAPPING = re.compile(r"(?<=[(\[]) |,? (?=[)\]])")
_MAX_WRAPPED = 8  # lines


def calls_in(lines: Iterable[str]) -> set[str]:
    return {name for line in lines for name in _CALL.findall(line)}


def calls_tested(lines: Sequence[str]) -> set[str]:
    """The functions whose results the assertions look at, at once or through a variable."""
    code = code_lines(lines)
    assertions = [without_literals(line) for line in code if is_assertion(line)]
    looked_at = set(re.findall(r"\w+", " ".join(assertions)))
    assigned = {match[2] for line in code if (match := _ASSIGNED.match(line)) and match[1] in looked_at}
    return {name for name in assigned or calls_in(assertions) if not _ONLY_COMPARES.fullmatch(name)}


def whole_assertions(lines: Iterable[str]) -> list[str]:
    """Each on one line, however a formatter wrapped it."""
    code = code_lines(lines)
    found = []
    for start in (position for position, line in enumerate(code) if is_assertion(line)):
        statement = ""
        for line in code[start : start + _MAX_WRAPPED]:
            statement = f"{statement} {line}".lstrip()
            shape = without_literals(statement)
            if shape.count("(") <= shape.count(")"):
                found.append(_WRAPPING.sub("", statement))
                break
    return found


def without_literals(line: str) -> str:
    return re.sub(_LITERAL, "0", line)


def expects_otherwise(before: str, after: str, complaint: str, whole_lines: bool) -> bool:
    """`complaint` is what the failing test printed."""
    if names_in([before]) or _NAMES_A_CASE.match(before) or _ONLY_REPORTS.match(before) or _IMPORTS.match(before):
        return False
    before, after = _plain(before), _plain(after)
    if _shape(before) != _shape(after):
        return _is_qualified(before, after)
    old, new = _values(before), _values(after)
    if old == new:
        return False
    if is_assertion(before) or _EXPECTS.search(before) or not whole_lines:
        return True
    if _ROW_OF_CASES.fullmatch(_shape(before)):
        # A row ends with what is expected, and the failure showed what came instead.
        return old[:-1] == new[:-1] and re.search(rf"(?<![\w.:]){re.escape(new[-1])}(?!\w)", complaint) is not None
    return "(" not in before and any(len(value) > 3 and value in complaint for value in set(old) - set(new))


def compares(line: str) -> bool:
    """An assertion, or the condition that stands for one in Go."""
    return bool(_FAILS_IF.match(line)) or (is_assertion(line) and not _ONLY_REPORTS.match(line))


def gives_up_its_value(before: str, written: Sequence[str], complaint: str) -> bool:
    """It is the comparison that failed, and a value that it expected is in none of the lines `written` in its place."""
    kept = {value for line in written for value in _values(_plain(line))}
    lost = set(_values(_plain(before))) - kept
    has_failed = before in complaint or any(len(value) > _TELLING_TEXT and value in complaint for value in lost)
    return compares(before) and bool(lost) and has_failed


def _plain(line: str) -> str:
    """Without its keys, and the comment at its end."""
    code = _COMMENT_OR_LITERAL.sub(lambda found: found["literal"] or "", line)
    return _KEY.sub("[…]", code.rstrip())


def _shape(line: str) -> str:
    """The line without its values. A list has one shape, however long it is."""
    shape = _VALUE.sub("0", line)
    return _LIST.sub("[]", shape) if is_assertion(line) else shape


def _values(line: str) -> list[str]:
    return [value.strip("\"'`") for value in _VALUE.findall(line)]


def _is_qualified(before: str, after: str) -> bool:
    old, new = (Counter(_QUALIFIER.findall(_VALUE.sub("0", line))) for line in (before, after))
    return bool(new - old) and is_assertion(before) and is_assertion(after) and _subject(before) == _subject(after)


def _subject(assertion: str) -> list[str]:
    """The first name that it looks at."""
    names = re.findall(r"[A-Za-z_]\w*", assertion)
    return [name for name in names if not re.match(r"assert|expect|require|(?:self|t|abs|not)$", name)][:1]
