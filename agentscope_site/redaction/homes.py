"""Turns home folders into `~`, and hides their user names in the other places where tools print them."""

import re

_NAME = r"\w(?:[\w.@-]{0,62}\w)?"
_POSIX = re.compile(rf"/(?:home|Users)/({_NAME})")
# A Windows name may hold spaces, which only a following separator can tell from the rest of the sentence.
_WINDOWS = re.compile(
    rf"\b[A-Za-z]:[\\/]{{1,4}}[Uu]sers[\\/]{{1,4}}({_NAME}(?: {_NAME}){{1,2}}(?=[\\/])|{_NAME}(?:~\d)?)"
)
# Windows shows a Linux home as a share.
_WSL = re.compile(rf"(?i)[\\/]{{2,4}}wsl(?:\$|\.localhost)[\\/]{{1,4}}[\w.-]+[\\/]{{1,4}}home[\\/]{{1,4}}({_NAME})")
# What stands before `/home/` decides: `src/home/page` and `https://host/home/start` are not home folders.
_INSIDE_PATH = re.compile(r"[\w.~@})*]\Z")
_STARTS_PATH = re.compile(r"(?:\x1b\[[\d;]*[mK]|\\[nrt]|(?<![\w-])-[A-Za-z]|[^\x00-\x7f])\Z")
_MOUNT = re.compile(r"(?:(?<![\w.])(?:/mnt/[a-z]|/[a-z]|/var|/export|/usr|/Volumes/Data)|/System/Volumes/Data)\Z")
_ENCODED = re.compile(r"(?<![^\s/\\\"'`=(])((?:[A-Za-z]-)?-(?:Users|home)-)(\w+)")
_LISTING = re.compile(r"([r-][w-][xsS-][r-][w-][xtT-][@+.]? +\d+ +)(\S+)( +)(\S+)")
_HAS_LISTING = re.compile(r"rw[x-][r-]|r-[x-][r-]")
_NOBODY = frozenset({"user", "root", "Shared", "Public"})


def without_homes(texts: list[str]) -> list[str]:
    """The texts belong together: a name seen in one is hidden in the others too."""
    names: set[str] = set()

    def tilde(match: re.Match[str]) -> str:
        names.add(match[1])
        return "~"

    def posix(match: re.Match[str]) -> str:
        before = match.string[max(0, match.start() - 24) : match.start()]
        if match[1] == "Shared":
            return match[0]
        if _MOUNT.search(before):
            names.add(match[1])
            return match[0].removesuffix(match[1]) + "user"
        return match[0] if _INSIDE_PATH.search(before) and not _STARTS_PATH.search(before) else tilde(match)

    texts = [_WSL.sub(tilde, text) if "wsl" in text or "WSL" in text else text for text in texts]
    texts = [_WINDOWS.sub(tilde, text) if "sers\\" in text or ":/Users" in text else text for text in texts]
    texts = [_POSIX.sub(posix, text) if "/home/" in text or "/Users/" in text else text for text in texts]
    for name in sorted(names - _NOBODY, key=lambda name: (-len(name), name))[:50]:
        texts = _without_name(name, texts)
    return [_without_unknown_names(text) for text in texts]


def _without_name(name: str, texts: list[str]) -> list[str]:
    # Claude Code names a project's folder after its path, with a dash for every other sign.
    for spelling in sorted({name, re.sub(r"[^A-Za-z0-9]", "-", name)}):
        places = r"home[/\\-]", r"Users[/\\-]", r"(?:home|sers)%2F", "pytest-of-", "USER=", "NAME=", r"\d\(", "~"
        # The name comes first so that the search can skip from one occurrence to the next.
        word = re.escape(spelling)
        after_a_place = "|".join(f"(?<={place}{word})" for place in places)
        in_ps, in_lsof = rf"(?<![^\n]{word})(?= +\d+ +\d+\.?\d)", rf"(?<=\d {word})(?= +\d+[rwu] )"
        pattern = re.compile(rf"{word}(?!\w)(?:{after_a_place}|{in_ps}|{in_lsof})")
        texts = [pattern.sub("user", text) if spelling in text else text for text in texts]
    return texts


def _without_unknown_names(text: str) -> str:
    if "-Users-" in text or "-home-" in text:
        text = _ENCODED.sub(r"\1user", text)
    return _LISTING.sub(_without_owner, text) if _HAS_LISTING.search(text) else text


def _without_owner(match: re.Match[str]) -> str:
    start, owner, gap, group = match.groups()
    return match[0] if owner in _NOBODY else f"{start}user{gap}{'user' if group == owner else group}"
