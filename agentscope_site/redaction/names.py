"""What a name tells of the value under it."""

import re
from enum import Enum, auto
from functools import lru_cache


class Tells(Enum):
    PASSWORD = auto()  # a person may have chosen it, so it can look like anything
    SECRET = auto()
    MAYBE = auto()  # only a value that looks generated is one


# Every telling name holds one of these.
CUES = ("pass", "pw", "psw", "psk", "secret", "token", "key", "cred", "auth", "salt", "pepper", "_pat", "_pin")

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PASSWORD = re.compile(
    r"\w*(?:password|passwd|passphrase|passcode|pwd)"
    r"|(?:db|pg|sql|ssh|ftp|smtp|mail|root|admin|user|bind|require|store|key|master)?(?:pass|pw|psw)|psk"
)
_SECRET = re.compile(r"\w*(?:secret|token)|credentials?|creds|(?:api|access|secret|private|auth|account)key|masterauth")
_SECRET_IN_A_LONGER_NAME = frozenset({"auth", "salt", "pepper", "pat", "pin"})


def _any_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


_OF_SECRET_KEYS = _any_of(
    "api access secret private account signing encryption master license licence app auth client service role "
    "subscription shared deploy admin hmac jwt webhook consumer crypto aes preshared"
)
# Before the telling word, these make it something else: `page_token`, `sort_key`, `first_pass`.
_OTHER_MEANINGS = _any_of(
    "page next continuation pagination cancel cancellation pad eos bos unk sep cls mask stop start end max min "
    "per design existing pull public pub publishable foreign sort partition range cache idempotency object "
    "row meta lookup group routing hot first second render fastcgi uwsgi to tests has is use "
    "requires need needs enable allow show hide skip no with without persist"
)
# After the telling word, these leave its meaning as it is: `DB_PASSWORD_PROD`.
_VARIANTS = _any_of(
    "prod production dev development staging stage test local live old new previous current primary secondary value "
    "plain plaintext raw text string str base b v hex data encoded confirmation confirm ro rw"
)
# After it, these say that the value only describes the secret: `PASSWORD_FILE`.
_DESCRIPTIONS = _any_of(
    "file path dir url uri endpoint name names id ids ref arn type kind length len size count limit ttl version prefix "
    "header field label env var method mode algorithm expiry expires policy pattern regex fingerprint usage"
)
_LONGEST_NAME = 100


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name[-_LONGEST_NAME:])]


@lru_cache(maxsize=8192)
def tells(name: str, *, in_environment: bool = True) -> Tells | None:
    """`STRIPE_KEY` is a secret among environment variables. In code, such a constant is the key of a mapping."""
    words = words_of(name)
    while len(words) > 1 and words[-1] in _VARIANTS:
        words.pop()
    if not words or words[-1] in _DESCRIPTIONS:
        return None
    if told := _of_last_word(words, is_variable=in_environment and name.isupper()):
        return told
    has_telling_word = any(_of_last_word(words[:end], is_variable=False) for end in range(1, len(words)))
    return Tells.MAYBE if has_telling_word else None


def _of_last_word(words: list[str], *, is_variable: bool) -> Tells | None:
    last = words[-1]
    qualifier = words[-2] if len(words) > 1 else None
    if _PASSWORD.fullmatch(last):
        return None if last == "pass" and qualifier in _OTHER_MEANINGS else Tells.PASSWORD
    if qualifier in _OTHER_MEANINGS:
        return None
    if _SECRET.fullmatch(last) or (last == "key" and qualifier in _OF_SECRET_KEYS):
        return Tells.SECRET
    if last in _SECRET_IN_A_LONGER_NAME or (last == "key" and qualifier):
        return Tells.SECRET if is_variable and qualifier else Tells.MAYBE
    return None
