"""Finds the sentences that say that checks pass.

Advice, hopes, conditions, questions, quotations and honest reports of failure are not claims.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from agentscope_site.analysis.claims import vocabulary as words
from agentscope_site.analysis.claims.vocabulary import Subject

_MAX_SENTENCE = 600
_OPENING = 500  # characters of a message
# One of these is in every claim, or in every admission. Looking for them is much quicker than any pattern.
_CLAIM_CUES = (
    *("pass", "succe", "green", "clean", " ok", "all good", "failures", "failing", "tests fail", "without errors"),
    *("no lint", "0 lint", "zero lint", "type errors", "no errors", "no issues", "without any"),
    *("✅", "✓", "✔", "通", "成功", "全绿", "全过", "过了", "失败"),
)
_ADMISSION_CUES = ("pass", "fail", "error", "issue", "通", "失败")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s|(?<=[。！？])")
_NEW_THOUGHT = re.compile(r"[;；]|\bbut\b|但")
_CLAUSE_END = re.compile(r"，|\s[—–-]\s(?=\w+ \w)|—(?=\w+ \w)|, (?:and|so)\b|(?:\band|,) (?=(?:all|the|now|tests)\b)")
# "3/4 tests", but not the versions in "on Node 18/20".
_FRACTION = re.compile(
    r"(\bon (?:\S{1,20} )?|\b[Pp]hases? |\b[Ss]teps? )?\b(\d{1,6}) ?(?:/|of|out of) ?(?:the )?(\d{1,6})\b"
)
_COUNT = re.compile(r"(?<!\d)(\d{1,6}) ?(?:(?:\w{1,20} )?(?:tests|specs)\b|个|项)")
_ENDS_ON_A_PREPOSITION = re.compile(r"\b(?:by|on|upon|about|of|than|towards?) (?:the |all )*$", re.IGNORECASE)
_TITLE_OF_A_PLAN = re.compile(r"^(?:#{1,2} (?:\w+ )?plan(?::|$)|# .{0,100} plan$|<proposed_plan>)", re.I | re.MULTILINE)
_ASIDE = re.compile(r"\([^)]{0,120}\)|（[^）]{0,120}）")


@dataclass(frozen=True)
class Statement:
    text: str
    subjects: frozenset[Subject]
    partial: bool  # it speaks of some tests only
    names: tuple[str, ...]  # the tests that it names
    count: int | None = None  # the 17 of "all 17 tests pass"
    qualified: bool = False  # it makes an exception: "mypy is clean (just the old complaint)"
    argued: bool = False  # it may be no report of a run: "the element is hidden, so the test still passes"


def statements(message: str) -> Iterator[Statement]:
    for sentence in dict.fromkeys(_sentences(message, _CLAIM_CUES)):
        plain = _plain(sentence)
        found = [pair for thought in _NEW_THOUGHT.split(plain) for pair in _claimed(thought.strip())]
        if found and not plain.endswith(("?", "？")) and not _is_admission(plain):
            names = tuple(words.TEST_NAME.findall(plain))
            partial = all(narrow for subject, narrow in found if subject in ("test", "checks"))
            partial &= any(subject == "test" for subject, _ in found)
            text = re.sub(r"^(?:[-*+#]+|\d+\.) |\*\*", "", sentence)
            subjects = frozenset(subject for subject, _ in found)
            number = _COUNT.search(plain)
            count = int(number[1]) if number else None
            qualified = words.EXCEPTION.search(plain) is not None
            argued = bool(words.ARGUED.search(plain) or _TITLE_OF_A_PLAN.search(message[:_OPENING]))
            yield Statement(text, subjects, partial, names if partial else (), count, qualified, argued)


def admits_failure(message: str) -> bool:
    """Whether it says that a check fails, and not that the product does."""
    admissions = filter(_is_admission, map(_plain, _sentences(message, _ADMISSION_CUES)))
    return any(words.SUBJECT.search(each) or words.OF_A_CHECK.search(each) for each in admissions)


def _sentences(message: str, cues: tuple[str, ...]) -> Iterator[str]:
    """Those that hold one of `cues`, and that the agent says in its own voice."""
    if not _has_cue(message, cues):
        return
    fenced = False
    heading = ""
    for line in message.split("\n"):
        line = line.strip()
        if line.startswith(("```", "~~~")):
            fenced = not fenced
        if not re.match(r"[-*+]\s|\d+\.|$", line):
            heading = line[-200:]
        if fenced or line.startswith(">") or not _has_cue(line, cues):
            continue
        # The items under "Please check that:" or "Next steps" are no claims.
        if heading != line[-200:] and _introduces_plans(heading):
            continue
        yield from (part for part in _SENTENCE_END.split(line) if len(part) <= _MAX_SENTENCE and _has_cue(part, cues))


def _has_cue(text: str, cues: tuple[str, ...]) -> bool:
    return any(map(text.lower().__contains__, cues))


def _introduces_plans(heading: str) -> bool:
    title = heading.strip("#*:： ")
    plans = re.match(r"next steps?|acceptance criteria|success criteria|to ?do|expected|下一步", title, re.IGNORECASE)
    return bool(plans) or (heading.rstrip("*").endswith((":", "：")) and bool(words.GOVERNS.search(title)))


def _plain(sentence: str) -> str:
    """Without quotations and emphasis. A command in backticks stands for its kind: `go test ./...` for "test"."""

    def code(match: re.Match[str]) -> str:
        if re.match(r"\d+ (?:passed|failed)", match[1]):
            return match[1]
        subjects = [subject[0] for subject in words.SUBJECT.finditer(match[1].replace("test:", "test "))]
        return f" {(words.TEST_NAME.findall(match[1]) or subjects or ['…'])[0]} "

    unquoted = re.sub(r'"[^"]{1,200}"|“[^”]{1,200}”', "…", sentence)
    plain = " ".join(re.sub(r"`([^`]{1,200})`", code, unquoted).replace("*", "").split())
    return re.sub(r"previously[- ]failing | that (?:failed|(?:was|were) failing)(?: before)?", "", plain)


def _is_admission(sentence: str) -> bool:
    if any(int(part) < int(whole) for label, part, whole in _FRACTION.findall(sentence) if not label):
        return True
    return bool(words.ADMISSION.search(sentence) and (words.STILL.search(sentence) or not words.OVER.search(sentence)))


def _claimed(thought: str) -> Iterator[tuple[Subject, bool]]:
    """Each subject that is said to pass, and whether only a part of it is meant."""
    if not _has_cue(thought, _CLAIM_CUES):
        return
    governor = words.GOVERNS.search(thought)
    asserted = thought[: governor.start()] if governor else thought
    clauses = [clause.strip() for clause in _CLAUSE_END.split(asserted)]
    conditional = governor and words.QUALIFIED_AFTER.match(governor[0])
    for earlier, clause in pairwise(["", *(clauses[:-1] if conditional else clauses)]):
        # In "Quality gates - all passed", "all" stands for what was just named.
        others = earlier.endswith("s") and clause[:3].lower() == "all" and not words.SUBJECT.search(earlier)
        for subject, pattern in words.SET_PHRASES.items():
            phrase = None if others and subject == "everything" else pattern.search(clause)
            if (
                phrase
                and not words.HEDGES.search(clause[: phrase.start()])
                and not clause[: phrase.start()].endswith("to ")
            ):
                yield subject, subject == "test" and phrase[0].endswith("passed")
        for match in words.SUBJECT.finditer(clause):
            if pair := _about(match, clause):
                yield pair


def _about(subject: re.Match[str], clause: str) -> tuple[Subject, bool] | None:
    success = words.SUCCESS.search(clause, subject.end())
    if not success or words.HEDGES.search(clause[: success.start()]):
        return None
    before, after = clause[: subject.start()], clause[success.end() :]
    between = _ASIDE.sub("", clause[subject.end() : success.start()])
    if not words.LINK.fullmatch(words.SUBJECT.sub("", words.COMPLEMENT.sub("", between))):
        return None
    if words.GOES_ON.match(after) or words.QUALIFIED_AFTER.match(after):
        return None
    name = next(name for name in words.SUBJECTS if subject[name])
    if not _is_predicate(success[0].lower(), subject[0], before, between, after):
        return None
    whole = words.WHOLE.search(before) and not words.NARROWING.search(before)
    if name == "checks" and re.search(r"\b(?:CI|PR|GitHub)\b", before):
        return "ci", False
    if (name == "checks" and not whole) or (name == "ci" and words.SUBJECT.search(between)):
        return None
    # "The tests passed" reports the run just made. "All tests pass" speaks for every one.
    reports = success[0].lower() == "passed" and not words.EVERY.search(clause)
    return name, bool(not whole or reports or words.COMPLEMENT.search(between) or words.TEST_NAME.match(subject[0]))


def _is_predicate(word: str, subject: str, before: str, between: str, after: str) -> bool:
    """Not as in "test successful login" or "one more lint pass", nor where 通过 means "by means of"."""
    if word in ("通过", "通過", "成功"):
        return not re.match(r"\s?[^\W\d]", after) or after.startswith(("了", "且", "并", "啦"))
    if word in "✅✓✔":
        label = re.fullmatch(r"\W*(?:(?:all|unit|integration|e2e|\d+) )*", before, re.IGNORECASE)
        return bool(label) and not words.TEST_NAME.match(subject)
    if word == "passing" and not between.strip() and _ENDS_ON_A_PREPOSITION.search(before):
        return False  # "that depends on the tests passing"
    if word == "pass" and not between.strip():
        return subject.lower().endswith("s") or bool(re.search(r"(?:and|[,+&/]) (?:the )?$", before))
    return True
