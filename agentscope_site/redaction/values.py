"""Tells references and placeholders from values, and how much a value looks like a secret where context cannot."""

import re

_LONGEST_JUDGED = 300
_REFERENCE = re.compile(
    r"(?:\$(?:env:)?[A-Za-z_]+\d?|\$[A-Z_][A-Z_\d]*|\$[\d@*?])(?:$|[\s/:.\[\"'\\-]|\$[A-Z_{])"  # $NAME
    r"|\$\([A-Za-z<][\w./-]*(?:[ )]|$)|\$\{[\w{!#]|[#$]?\{\{|#\{\w|<[%?]|`"  # substitutions and templates
    r"|%(?:\w+%|[-+#.\d]*[a-z]\W*|\(\w+\)s|env\(.*)$"  # %NAME%, %s
    r"|![A-Za-z]+(?: |$)|[*&][a-z_-]+$"  # YAML tags and anchors
    r"|[a-z][a-z+\d]*://|(?:arn|vault|ssm|ref|env|file|secret):|ENC[\[(]"
    r"|(?:var|local|data|module|secrets|env|process\.env|os\.environ|settings|config|self|this)\.[A-Za-z_]"
    r"|[A-Za-z_][A-Za-z_.:]*[(\[](?:[\"'$]|$|[A-Za-z_.]*[)\]]+$)"  # a call
    r"|[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$|--[a-z][a-z-]*$"  # the name of a variable or a flag
)
_PATH = re.compile(r"(?:(?:~|\.\.?|[A-Za-z]:)[/\\]|/[\w.-]*(?:/|$))|[\w./-]+\.(?:pem|key|crt|json|ya?ml|txt|p12|env)$")
_FILE_NAME = re.compile(r"[\w./-]+(?:\.[a-z]{1,4}|/)")
_PLACEHOLDER = re.compile(
    r"(?i)^(?:<.*>|<[a-z_ -]+|\{[\w.\[\]\"'()!: -]*\}|\[[a-z_ \"',-]*\]?|\([a-z ]*\)?|[{\[][\s\"'{].*|(.)\1*|\W*)$"
    r"|\$\{[\w{]|\{[A-Z_]{3,}\}|\{\{.*\}\}|\*\*\*|•••|^\.\.\.|\.\.\.$|…|xxxx|redacted|placeholder"
    r"|(?:change|replace)[_ -]?me|(?:^|[\W_])your[_ -]|[_ -](?:here|xxx)$"
    r"|^(?:[)\],;]+| \+) "  # what lies between two strings
)
# Types, keywords, and words that stand for a secret in examples and messages.
_STOCK_WORD = re.compile(
    r"(?i)(?:(?:my|the|your|new|old|test|fake|dummy|example|some)[_-]?)?"
    r"(?:pass(?:word|wd)?|pwd|secret|token|(?:api[_-]?)?key|value)"
    r"|str(?:ing)?|secretstr|text|bytes|number|integer|bool(?:ean)?|object|unknown|undefined|none|null|nil|true|false"
    r"|yes|no|on|off|required|optional|hidden|missing|empty|unset|set|present|enabled|disabled|default|auto|todo"
    r"|(?:in)?valid|incorrect|expired|changed|updated|include|omit|same-origin|inherit|write|read|example|test"
    r"|basic|bearer|oauth2?|[~^<>=v]*\d+(?:\.[\dx*]+)+(?:-[a-z.\d]+)?|\d{4}-\d\d-\d\d(?:T[\d:.+-]+Z?)?"
)
_TEST_VALUE = re.compile(r"(?:[a-z]+[_-])*(?:test|fake|dummy|mock|example|development)(?:[_-][a-z]+)+")

# The digits of these make no word a password.
_TECHNICAL = re.compile(
    r"(?i)(?<![a-z])(?:sha|aes|rsa|[hre]s|base|utf|u?int|float|[uif]|md|argon|pbkdf|oauth|ed|x|v|s|ipv|http|win)"
    r"-?(?:1|2|3|4|5|6|8|16|32|64|128|256|384|509|512|2048|4096|25519)(?!\d)|(?-i:V\d(?![\da-z]))|e2e|k8s|i18n|2fa"
)
_CODE_OR_PLACE = re.compile(
    r"[A-Za-z_][(\[<][\w\"')\]]|[A-Za-z_]{2}\.[A-Za-z_]{2}|[a-z]/[a-z]+\b|::|->|:\d+$|^[-=]|^#[\da-f]+$|^[a-z]+\d?(?:_+[a-z]+\d?)+$"
)
_DESCRIBES = re.compile(
    r"(?i)(?:ed|ing|ly|ion|[ae]nt|ble|ive|ct|al|ous|[aor]ry|ic|ure|less|where|text|en|own)$"
    r"|^(?:simple|strong|random|unique)$"
)
_CAPITALISED_WORDS = re.compile(r"(?:[A-Z][a-z]{2,}){3,}")
_SYLLABLE = re.compile(r"(?=[A-Z]?[a-z]*[aeiouy]|[AEIOU])[A-Z]?[a-z]{2,}")
_INNER_SIGN = re.compile(r"[A-Za-z][!%^~]+[A-Za-z]")
_HUMP = re.compile(r"[a-z][A-Z]")
_LETTER = re.compile(r"[A-Za-z]")
_DIGIT = re.compile(r"\d")


def is_filled_in(value: str) -> bool:
    """It is neither a reference nor a placeholder."""
    value = value[:_LONGEST_JUDGED]
    if _PLACEHOLDER.search(value) or _STOCK_WORD.fullmatch(value) or _TEST_VALUE.fullmatch(value[:100]):
        return False
    is_path = _PATH.match(value) and not _has_random_case(value)
    return not is_path and not _REFERENCE.match(value)


def is_mixed(value: str) -> bool:
    return bool(_LETTER.search(value) and _DIGIT.search(value))


def is_token(value: str) -> bool:
    """Unlike a word or a name."""
    return is_filled_in(value) and len(value) >= 8 and (is_mixed(value) or _has_random_case(value))


def is_generated(value: str) -> bool:
    """Letters and digits alternate, or the cases do, as in no name or path."""
    alternations = len(re.findall(r"\d[A-Za-z]", value[:_LONGEST_JUDGED]))
    is_one_word = len(value) >= 12 and " " not in value
    return is_filled_in(value) and is_one_word and (alternations >= 3 or _has_random_case(value))


def is_chosen(value: str) -> bool:
    """Like a password that someone made up, and unlike a word, code, a path or a file's name and line."""
    value = value[:_LONGEST_JUDGED]
    if len(value) < 6 or " " in value or not value.isascii() or not is_filled_in(value):
        return False
    if _has_random_case(value):
        return True
    has_own_digits = is_mixed(_TECHNICAL.sub("", value))
    has_inner_sign = _INNER_SIGN.search(value) is not None
    return (has_own_digits or has_inner_sign) and not _CODE_OR_PLACE.search(value)


def is_capitalised_words(value: str) -> bool:
    """A pass phrase, or the name of a type: only context can tell."""
    return _CAPITALISED_WORDS.fullmatch(value[:_LONGEST_JUDGED]) is not None


def is_no_plain_word(value: str) -> bool:
    return is_chosen(value) or is_capitalised_words(value)


def is_spoken_password(value: str) -> bool:
    """What a person writes beside the word "password", and would not write in a sentence."""
    is_phrase = value.count("-") >= 3 and value.replace("-", "").isalpha()
    is_number = value.isdigit() and len(value) >= 6
    return is_no_plain_word(value) or (is_filled_in(value) and (is_phrase or is_number))


def is_no_description(word: str) -> bool:
    """Tells "the password is marzipan" from "the password is outdated"."""
    return len(word) >= 6 and is_filled_in(word) and not _DESCRIBES.search(word)


def is_argument(value: str) -> bool:
    """A value after a flag. Help texts and prose put a short plain word there."""
    is_word = value.isalpha() and len(value) < 8
    return is_filled_in(value) and len(value) >= 4 and value[0] != "-" and not is_word


def is_printed_secret(value: str) -> bool:
    """A line of one word. The other commands of a shell line print file names and short words."""
    return is_argument(value) and not _FILE_NAME.fullmatch(value[:_LONGEST_JUDGED])


def is_header_value(value: str) -> bool:
    return is_filled_in(value) and (is_token(value) or len(value) >= 16)


def is_cookie(value: str) -> bool:
    return any(is_token(pair.partition("=")[2]) for pair in value.split(";"))


def is_distinctive(value: str) -> bool:
    """Safe to remove wherever else it stands. The password `postgres` is not."""
    return len(value) >= 16 or (len(value) >= 8 and is_mixed(value))


def _has_random_case(value: str) -> bool:
    """Two fifths of its letters form no word, as those of a name in camel case do."""
    letters = "".join(_LETTER.findall(value[:_LONGEST_JUDGED]))
    wordless = len(letters) - sum(map(len, _SYLLABLE.findall(letters)))
    humps = len(_HUMP.findall(letters))
    return len(letters) >= 10 and humps >= 2 and wordless * 5 >= len(letters) * 2 and "_" not in value
