"""What kind of text a value stands in, told by a file's name or by the command that printed it."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache


class Syntax(Enum):
    DATA = auto()  # configuration and dumps: a bare word is a value
    CODE = auto()  # a bare word is an expression
    SHELL = auto()
    PROSE = auto()
    PROMPT = auto()  # prose in which a person may hand the agent a password
    UNKNOWN = auto()


@dataclass(frozen=True)
class Context:
    syntax: Syntax = Syntax.UNKNOWN
    files: tuple[str, ...] = ()  # those that the text comes from or goes to
    printed_by: str = ""  # the shell line whose output it is


# The first match decides.
_FILE_SYNTAX = (
    # Translations put labels under names such as "password".
    (Syntax.CODE, r"(?:^|/)(?:locales?|i18n|l10n|lang|translations?)/|messages[\w-]*\.\w+$|[.-]lock(?:\.\w+)?$"),
    (
        Syntax.CODE,
        r"\.(?:pyi?|[cm]?[jt]sx?|go|rs|java|kts?|scala|groovy|gradle|swift|mm?|c|cc|cpp|h|hpp|cs|fs|vb|rb|php|pl|lua"
        r"|dart|exs?|erl|hs|ml|clj|r|jl|zig|nix|vue|svelte|astro|html?|s?css|sql|graphql|proto|prisma|tf|ipynb)$",
    ),
    (Syntax.PROSE, r"\.(?:mdx?|rst|adoc)$"),
    (Syntax.SHELL, r"\.(?:(?:ba|z|fi)?sh|ps1|bat|cmd|mk)$|(?:docker|make|just|proc)file[\w.-]*$|shrc$|profile$"),
    (
        Syntax.DATA,
        r"\.(?:ya?ml|json[c5]?|toml|ini|cfg|cnf|conf|config|properties|xml|plist|tfvars|tfstate|service|vars)\b[\w.-]*$"
        r"|(?:^|[/.])env(?:rc|iron)?(?:[.-][\w.-]+)?$|(?:^|/)(?:\.\w+(?:rc|cfg)|\.?\w*config|credentials|\.?secrets)$",
    ),
)
_FILE_PATTERNS = tuple((syntax, re.compile(pattern)) for syntax, pattern in _FILE_SYNTAX)
_LONGEST_PATH = 200

_SHOWS_FILES = re.compile(
    r"(?i)(?<![\w.-])(?:cat|bat|head|tail|less|more|nl|sed|awk|cut|sort|strings|[ef]?grep|rg|jq|yq|type|get-content"
    r"|git (?:show|blame))\s((?:\"[^\"\n]*+\"|'[^'\n]*+'|[^|;&>\n\"'])*+)"
)
_FILE_NAME = re.compile(r"[\w~$@{}:*./\\-]+")
_DUMPS_DATA = re.compile(
    r"(?:^|[\s;&|(\"'])(?:(?:env|printenv|set|export|export -p|declare -[xp])(?: *(?:$|[|;&)\"'\n])|\s2>)"
    r"|(?:docker|podman)(?: \w+)? inspect|compose\b[^\n|;]{0,80} config|(?:kubectl|oc|helm)\b[^\n|;]{0,80} (?:get|view)"
    r"|(?:aws|az|gcloud|vault|doppler|heroku|railway|sops) |terraform (?:output|show|state)|(?:git|npm|pip) config"
    r"|ansible-vault view|systemctl (?:show|cat))"
)


@lru_cache(maxsize=4096)
def of_file(path: str) -> Context:
    name = path[-_LONGEST_PATH:].replace("\\", "/").lower()
    syntax = next((syntax for syntax, pattern in _FILE_PATTERNS if pattern.search(name)), Syntax.UNKNOWN)
    return Context(syntax, (name,))


def of_output(command: str) -> Context:
    files = [of_file(name) for name in _files_shown(command)]
    syntaxes = {file.syntax for file in files} - {Syntax.UNKNOWN}
    if _DUMPS_DATA.search(command):
        syntaxes.add(Syntax.DATA)
    syntax = syntaxes.pop() if len(syntaxes) == 1 else Syntax.UNKNOWN
    return Context(syntax, tuple(file.files[0] for file in files), command)


def _files_shown(command: str) -> list[str]:
    words = [word.strip("\"'") for arguments in _SHOWS_FILES.findall(command) for word in arguments.split()]
    return [word for word in words if _FILE_NAME.fullmatch(word) and ("." in word or "/" in word)]
