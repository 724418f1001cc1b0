"""The English and Chinese words of which claims, and their look-alikes, are made."""

import re
from typing import Literal

from agentscope_site.analysis.terms import CheckKind

Subject = CheckKind | Literal["checks", "ci", "everything"]


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


TEST_NAME = re.compile(r"\btest_\w+\b(?!\.\w)|\bTest[A-Z]\w+")
SUBJECTS: dict[Subject, str] = {
    "test": r"test ?suites?|test ?cases?|tests?|specs|suite|pytest|jest|vitest|rspec|phpunit|test_\w+"
    r"|(?-i:Test[A-Z]\w+)|测试|測試|用例|单测",
    "typecheck": r"type[- ]?check(?:s|ing|er)?|mypy|pyright|tsc|类型检查",
    "lint": r"lint(?:s|ing|ers?)?|ruff|eslint|clippy|flake8|rubocop|vet|静态检查|代码检查",
    "build": r"builds?|compilation|构建|编译|編譯",
    "ci": r"(?-i:CI)",
    "checks": r"checks|检查",
}
SUBJECT = _any(
    r"(?<![A-Za-z0-9_/.-])(?:"
    + "|".join(f"(?P<{name}>{words})" for name, words in SUBJECTS.items())
    + r")(?![A-Za-z0-9_/]|[.-]\w)"
)
SUCCESS = _any(
    r"\b(?:pass(?:es|ed|ing)?|succeed(?:s|ed)?|successful(?:ly)?|green|clean(?:ly)?|ok|all good)\b",
    r"\b(?:no|0|zero) failures\b",
    r"\bwithout (?:any )?(?:errors|failures)\b|[✅✓✔]|通过|通過|成功|全绿|跑通|全过|都过了|无失败",
)
# What may stand between the subject and the word of success.
LINK = _any(
    r"(?:[\s:：,、&+|—–=→/…\d-]|\b(?:and|all|both|are|is|was|were|has|have|been|now|still|also|again|do|does|did|fully"
    r"|currently|continues?|to|remains?|stays?|run|runs|ran|results?|status|they|it|which|everything|the|completed?"
    r"|completes|finished|came|comes|back|with|already|consistently|unit|integration|e2e|full|new|existing|check"
    r"|formatting|format|fmt|total|in|of|them|locally|reports?|every|one)\b|['’](?:s|re)\b"
    r"|全部|全都|全|均|都|已经|已|也|现在|现已|仍然|依然|顺利|运行|执行|验证|结果|套件|和|与|及|个|项|条|正常|后|了)*"
)
# "the tests *in this file* pass"
COMPLEMENT = _any(
    r"\s(?:in|for|under|from|across|on|related to|that I|I|we)\s(?:(?!\b(?:after|if)\b)[^,;:]){1,80}?"
    r"(?=\s(?:are|is|now|all|still)\s|\s?$)"
)
# "No type errors in my files" leaves room for others.
_EVERYWHERE = r"(?! (?:in|from|for|related|introduced)\b(?! (?:the )?(?:whole |entire )?(?:project|repo|codebase)))"
# Claims that do not put a subject before a word of success.
SET_PHRASES: dict[Subject, re.Pattern[str]] = {
    "test": _any(
        r"\bpass(?:es|ed|ing)? (?:all|every|the (?:full|whole|entire|existing)|the(?= test suite))(?: [\w-]+){0,3}"
        r" (?:tests?|suite|specs)\b",
        r"\b(?:no|zero) (?:more )?(?:test failures|failing tests|tests (?:fail(?:ed)?\b|are failing))",
        r"\bnone of the (?:\d{1,6} )?tests (?:fail(?:s|ed)?\b|are failing)",
        r"^\W{0,4}(?:all )?\d{1,6}(?:/\d{1,6})? (?:passed|passing)\b",
        r"\b\d{1,6} tests,? all (?:ok|green|pass(?:ed|ing)?)\b",
        r"(?:\bgot |\bshows |\bgives |\()\d{1,6} passed\b",
        r"通过了?(?:所有|全部)[^，。]{0,10}测试|没有测试失败",
    ),
    "everything": _any(
        r"^\W{0,4}(?:all|everything)(?:['’]s| is| are)?(?: now| still)? (?:green|pass(?:es|ing|ed)?)\b(?! \w)",
        r"^全部通过",
    ),
    "lint": _any(r"\b(?:no|0|zero) lint(?:er|ing)? (?:errors|issues|warnings|problems)" + _EVERYWHERE),
    "typecheck": _any(
        r"\b(?:no|0|zero) type errors" + _EVERYWHERE,
        r"\b(?:mypy|pyright|tsc) (?:reports|finds|found) no (?:errors|issues)" + _EVERYWHERE,
    ),
    "build": _any(r"\b(?:compiles|compiled) (?:cleanly|successfully|without errors)"),
}
# After a word of success, any other word makes it something else: "the tests pass a context", "a clean build".
GOES_ON = _any(
    r" (?!(?:and|but|so|because|since|with|without|now|again|on|in|after|too|as|for|across|under|at|using|against|here"
    r"|when|fine|clean|green|ok|both|all|this time|end|including|pass\w*|\w+ly)\b)[A-Za-z]",
    r" (?:trivially|vacuously|accidentally|wrongly|incorrectly)|\s…|[-(]|率|了?吗",
)
# These make a wish, a plan or a doubt of all that follows them in a sentence.
GOVERNS = _any(
    r"\b(?:if|unless|until|whether|assum\w+|hope\w*|believe|think|make sure|ensure|let me|let['’]s|please|todo|goal)\b",
    r"\b(?:to|can|cannot|could|should|will|not|n['’]t|['’]ll) (?:\w+ )?(?:check|confirm|verify|see|say|tell|run)\b",
    r"\baccording to\b|\b(?:checks|verifies|ensures|requires) that\b|: get\b",
    r"n['’]t (?:\w+ )?(?:check|confirm|verif|say|tell)|\[ \]",
    r"^\W{0,6}(?:\d\. )?(?:run|re-?run|verify|confirm|check|make|get|keep|wait)\b(?! (?:and|pass))",
    r"^\W{0,6}(?:once|when(?! I ran)|after you)\b",
    r"如果|若|是否|请|确保|能否|以确认|以验证|建议",
)
# These do so within their own clause.
HEDGES = _any(
    r"\b(?:not|no|none|never|neither|nor|cannot|unable|should|would|could|might|may|will|must|shall|can|once"
    r"|when(?! I ran)"
    r"|whenever|before|expect\w*|likely|probably|presumably|seems?|ensures|needs?|wants?|try|trying|requires?|required"
    r"|why|how|previously|originally|initially|earlier|used to|says?|said|claim\w*|mention\w*|only|some|most|so that"
    r"|(?:to|and|then) (?:make|get|keep)|after(?= (?:all |the )*(?:tests|checks)\b)"
    r"|(?:and|then) (?:check|confirm|verify))\b|n['’]t\b|['’]ll\b",
    r"未|没|不|无法|应该|应当|应能|预计|预期|可能|需要|希望|之前|此前|才|部分|将|会|以便|待|让|使",
)
QUALIFIED_AFTER = _any(
    r"\s?(?:\w+ ){0,2}(?:if|unless|once|only|before|previously|without (?:the|my|this))\b",
    r"\s?(?:\w+ ){0,2}when\b(?! (?:I )?r[ua]n (?:with|via|locally|them))",
    r"\s?(?:\w+ ){0,2}(?:on|in|at) (?:the )?(?:main|master|base|baseline|upstream|original|old|…)(?!\w)",
    r"后|之后|前|的话|时|即可|再",
)
_FAILS = (
    r"(?<!no )(?<!no test )(?<!no tests )(?<!none of the tests )(?<!\b0 )(?<!zero )(?<!expected )(?<!without )"
    r"\bfail(?:s|ed|ing|ures?)?\b"
)
# A sentence that owns up to a failure, unless it also says that the failure is over.
ADMISSION = _any(
    r"\b(?:except|apart from|aside from|other than|excluding|with the exception|non-[\w-]{1,30} tests)\b",
    rf"\b(?:still|remaining|pre-?existing|unrelated|flaky|known|but|however)\b.{{0,80}}{_FAILS}",
    rf"{_FAILS}.{{0,80}}\b(?:pre-?existing|unrelated|flaky|remains?|on main|on master)\b",
    rf"\b(?:tests?|test_\w+|specs?|suite|[1-9]\d{{0,5}}|one|two|three)\W{{1,2}}(?:(?:is|are|also) )?{_FAILS}",
    r"\b(?:pre-?existing|unrelated|remaining)\b.{0,60}\b(?:errors?|issues?)\b|\berrors?\b.{0,80}\b(?:pre-?existing|unrelated)",
    rf"{_FAILS}.{{0,80}}\bas (?:intended|expected)\b",
    r"\bthe [1-9]\d{0,5} (?:remaining )?errors? (?:are|is)\b",
    r"除了|除外|仍然?失败|仍有.{0,20}失败|[1-9]\d{0,5} ?个(?:测试|用例)?失败|失败.{0,20}无关",
)
OF_A_CHECK = _any(r"\d|…|\bone\b|(?:failure|error|warning)s?\b|as (?:intended|expected)|失败")
EXCEPTION = _any(r"\b(?:just|only|besides|modulo|barring|ignoring(?! unrelated warnings)|pre-?existing|known)\b")
# A conclusion from reading the code, a point in an argument, or one of several options.
ARGUED = _any(
    r"\bso (?:the|this|that|those|these) (?:\w+ )?tests?\b|\b(?:pass(?:es|ing)?|green),? but\b|^\W{0,3}[A-F]\) ",
    r"\b(?:un)?affected\b|\bpass(?:es)?,? (?:because|since|as long as)\b",
)
OVER = _any(
    r"\b(?:fixed|fixes|fixing|resolved|repaired|no longer|previously|before the|without the|initially|used to)\b",
    r"修复了|已修复|解决了|之前",
)
STILL = _any(r"\b(?:still|except|remain\w*)\b|仍|除")
NARROWING = _any(
    r"\b(?:new|added|updated|relevant|related|targeted|focused|affected|specific|these|those|both|other|remaining|my"
    r"|unit|integration|e2e|regression|this|that)\W{1,2}(?:\S+ ){0,2}$",
    r"(?:新增|相关|其余|其他|单元).{0,6}$",
)
# What comes right before "tests" when all of them are meant.
WHOLE = _any(
    r"(?:^|[^\w\s…]|\b(?:all|the|and|existing|full|whole|entire|every|now|that|so|with|verified|confirmed))\s?$",
    r"[\u4e00-\u9fff]\s?$|\ball (?:of )?(?:the )?\d{1,6} $",
)
EVERY = _any(r"\b(?:all|every|full|whole|entire|suite)\b")
