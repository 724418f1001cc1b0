"""The table of commands, files and phrases that exist to hold credentials.

Patterns are RE2, so each is linear in the length of a line. A secret is the last group that matched. Where a pattern
has a group called `name`, that must be a telling name.
"""

from collections.abc import Callable
from dataclasses import dataclass

from agentscope_site.redaction import names, values
from agentscope_site.redaction.contexts import Syntax


@dataclass(frozen=True)
class Phrase:
    """A secret within one line. It is looked for only on lines that hold one of the `cues`."""

    cues: tuple[str, ...]
    pattern: str
    accepts: Callable[[str], bool] = values.is_argument
    kind: str = "password"
    only_in: tuple[Syntax, ...] = tuple(Syntax)


@dataclass(frozen=True)
class Store:
    """A text that is there to hold secrets, known by its file's name, the command that printed it, or a sign in it."""

    pattern: str  # of a secret on any of its lines
    accepts: Callable[[str], bool] = values.is_filled_in
    kind: str = "secret"
    file: str = ""
    command: str = ""
    sign: str = ""
    under: str = ""  # narrows it to a line that matches this, and those indented below


_ARGUMENT = r"""(?:"([^"]+)"|'([^']+)'|([^\s"'`]*[^\s"'`;|&)]))"""
_LITERAL = r"""(?:"([^"]+)"|'([^']+)')"""
_OTHER_ARGUMENTS = r"""(?:\s+(?:"[^"]*"|'[^']*'|[^\s"'|;&])+)*?\s+"""
_NAME = r"(?P<name>[\w./:@-]+)"
_SPACED_SETTING = rf"^\s*(?P<name>[\w.-]+)\s+{_ARGUMENT};?$"
_TELLING_FLAG = rf"""[\s"'](?P<name>--[\w-]+|-\w*pass\w*)(?:\s+|["'], *){_ARGUMENT}"""
_PASSWORD_CUES = ("pass", "pw", "密码", "口令")
_NOT_CODE = tuple(syntax for syntax in Syntax if syntax is not Syntax.CODE)


def _flag(programs: str, flag: str, value: str = _ARGUMENT, *, action: str = "") -> Phrase:
    """The value after `flag`, in a call of one of `programs`. A space in `flag` stands for any gap or an `=`."""
    alternatives = programs.replace(" ", "|").replace("*", r"[\w-]*")
    call = rf"\b(?:{alternatives})"
    if action:
        call += rf"{_OTHER_ARGUMENTS}[\w-]*(?:{action})[\w-]*"
    cues = (
        action.split("|") if action else [name.rstrip("*") if "*" in name else f"{name} " for name in programs.split()]
    )
    flag = flag.replace(" ", r"(?:\s+|=)")
    return Phrase(tuple(cues), f"{call}{_OTHER_ARGUMENTS}(?:{flag}){value}")


def _after_user(separator: str) -> str:
    """The second half of `user:password`."""
    user = rf"""[^\s"'{separator}]*{separator}"""
    return rf"""(?:"{user}([^"]+)"|'{user}([^']+)'|{user}{_ARGUMENT})"""


_CLIENTS = (
    _flag("mysql* mariadb* 7z*", "-p"),
    _flag("sshpass mongo*", "-p ?"),
    _flag("docker podman buildah skopeo helm oras az oc cf", "-p ", action="login"),
    _flag("redis-cli valkey-cli", "-a |(?i:auth) "),
    _flag("sqlcmd bcp mosquitto_* ipmitool zip unzip", "-P "),
    _flag("ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd", "-w "),
    _flag("security", "-w |-p ", action="-password|-keychain"),
    _flag("openssl", "-k |-pass(?:in|out|word)? pass:"),
    _flag("ssh-keygen", "-[NP] "),
    _flag("curl", "-[a-zA-Z]*[uU] ?|--(?:proxy-)?user ", _after_user(":")),
    _flag("http xh", "-a |--auth ", _after_user(":")),
    _flag("smbclient rpcclient", "-U ", _after_user("%")),
    _flag("lftp", "-u ", _after_user(",")),
    _flag("sqlplus", "", r"""\w+/"?([^\s"@]+)"""),
    _flag("htpasswd", r"-\w*n\w*b\w* \w+ |-\w*b\w* \S*[./]\S* \S+ "),
    _flag("rabbitmqctl", r"(?:add_user|change_password) \S+ "),
    _flag("gh", "--body |-b ?", action="secret"),
    _flag("aws", "--value |--secret-string ", action="put-parameter|secretsmanager"),
    _flag("az", "--value ", action="secret"),
    Phrase(("vault login",), rf"\bvault login (?:-\S+ )*{_ARGUMENT}", values.is_token),
    _flag("dotnet", r"set \S+ ", action="user-secrets"),
    _flag("pulumi", r"--secret \S+ "),
    _flag("fly* supabase", r"set (?:\S+ )*?\w+=", action="secrets"),
    Phrase(("--from-literal",), rf"""--from-literal[ =](?:"[\w.-]+=([^"]+)"|'[\w.-]+=([^']+)'|[\w.-]+={_ARGUMENT})"""),
    Phrase(("securestring",), rf"(?i)ConvertTo-SecureString\s+(?:-String\s+)?{_LITERAL}"),
    Phrase(names.CUES, _TELLING_FLAG, only_in=(Syntax.SHELL,)),
    Phrase(names.CUES, _TELLING_FLAG, values.is_no_plain_word),
    Phrase(names.CUES, rf"(?:\b(?:set|setx|setenv|ENV)|\bset -\w+)\s+{_NAME}\s+{_ARGUMENT}\s*(?:$|[;&|]|--)"),
)

_READS_A_SECRET = (
    r"(?:--(?:password|token|passphrase)-(?:stdin|fd)|--with-(?:api-)?(?:token|key)|sudo -S|passwd --stdin|\bkinit"
    r"|\bsecrets? (?:set|put|create|versions add)|vercel env add)"
)
_PIPES = (
    Phrase(
        ("-stdin", "-fd", "--with-", "sudo -s", "kinit", "secret", "vercel"),
        rf"""\b(?:echo|printf)\s+(?:-\w+\s+|["']?%s(?:\\n)?["']?\s+)?{_ARGUMENT}\s*\|[^|;&]*{_READS_A_SECRET}"""
        rf"|{_READS_A_SECRET}[^|;&]*<<<\s*{_ARGUMENT}",
    ),
    Phrase(
        names.CUES,
        rf"\b(?:echo|printf)\s+(?:-n\s+)?{_LITERAL}\s*>\s*\S*(?i:password|pass|token|secret)(?:\.txt)?(?:$|\s)",
    ),
    Phrase(("chpasswd",), rf"\becho\s+{_after_user(':')}\s*\|[^|;&]*chpasswd"),
)

_STATEMENTS = (
    Phrase(
        ("identified", "password"),
        r"(?i)\b(?:identified (?:with \w+ )?by|(?:with|encrypted|login|user \S+|role \S+) password) +'([^']+)'",
        values.is_filled_in,
    ),
    Phrase(("@tcp(", "@unix("), r"[\w.-]+:([^\s\"'`]+)@(?:tcp|unix)\(", values.is_filled_in),
    Phrase(("jdbc:oracle",), r"jdbc:oracle:\w+:\w+/([^\s\"']+)@", values.is_filled_in),
    Phrase(("machine", "login"), r"\b(?:machine|login)\s+\S+\s+password\s+([^\s\"']+)(?:$|[\"']|\s+(?:login|acc))"),
    Phrase(("5432:", "*:"), r"""(?:^|["' ])[\w.*-]+:(?:5432|\*):[\w*-]+:[\w.@*-]+:([^\s"']+)""", values.is_filled_in),
    Phrase(names.CUES, rf"<{_NAME}>([^<\s]+)</", values.is_filled_in),
    Phrase(names.CUES, _SPACED_SETTING, only_in=(Syntax.DATA,)),
    Phrase(names.CUES, _SPACED_SETTING, values.is_chosen, only_in=_NOT_CODE),
    Phrase(names.CUES, rf"\|[ *`]*{_NAME}[ *`]*\|[ `]*([^\s|`]+)[ `]*\|", values.is_chosen),
    # A variable's default, and a call that sets one.
    Phrase(
        names.CUES,
        rf"""(?i)(?:getenv|\benv|environ\.\w+|define|property|config|fetch)\(\s*["']{_NAME}["'],\s*(?:default=)?{_LITERAL}""",
    ),
    Phrase(names.CUES, rf"""(?:env\.|(?i:env\w*)[(\[]["']){_NAME}["')\]]*\s*(?:\|\||\?\?|\?:|or)\s*{_LITERAL}"""),
    Phrase(("setenv", "putenv"), rf"""(?i)(?:set|put)env\(\s*["']{_NAME}["'],\s*{_LITERAL}""", values.is_token),
    Phrase(("password",), rf"(?i)\b(?:set|with)_?password\(\s*{_LITERAL}"),
    # A setting in a build script, and a user with a password as arguments.
    Phrase(names.CUES, rf"^\s*{_NAME} +{_LITERAL}$", values.is_no_plain_word, only_in=(Syntax.CODE,)),
    Phrase(
        ("auth", "cred", "login"),
        rf"""(?i)(?:auth ?= ?|basic_?auth|digest_?auth|credentials?|\.login)\(\s*[\w@."'-]+,\s*{_LITERAL}""",
        values.is_no_plain_word,
    ),
    # What a browser tool types, and shows.
    Phrase(
        ("password",),
        rf"""(?i)password[^.;]*\)\.(?:fill|type|send_?keys)\({_LITERAL}"""
        rf"""|\b(?:fill|type)[( ]["'][^,]*?password[^,\s]*["'],? *{_LITERAL}"""
        r"""|textbox "[^"]*password[^"]*"(?: \[[^\]]*\])*: "?([^\s"]+)""",
    ),
)

_SPOKEN = r"""[\s"'`*“]*([!#-&(-_a-~]*[!#-&(+/-9=@-_a-~])"""
_WHOSE = r"(?:\s+(?:for|of|to|on)(?:\s+[\w@./-]+){1,4}?)?"
_IS = r"""["'`*]*(?:\s+(?:is|was|to|should be|will be)(?:\s+(?:now|still|just))?[:\s]|\s*[:：,是为]|\s+-\s)"""
_PASSWORD = r"(?:(?:^|[^\w/])(?:password|passphrase|passcode|passwd|pwd|pw)|密码|口令)"
_KEY = r"(?:\b(?:secret|token|(?:api|access|secret|license)[ _-]?key)|密钥|令牌)"
_SENTENCES = (
    Phrase(_PASSWORD_CUES, rf"(?i){_PASSWORD}(?:{_WHOSE}{_IS}|\s){_SPOKEN}", values.is_chosen, only_in=_NOT_CODE),
    Phrase(_PASSWORD_CUES, rf"(?i){_PASSWORD}{_WHOSE}{_IS}{_SPOKEN}", values.is_no_plain_word, only_in=(Syntax.PROSE,)),
    Phrase(
        _PASSWORD_CUES,
        rf"(?i){_PASSWORD}(?:{_WHOSE}{_IS}|\s){_SPOKEN}",
        values.is_spoken_password,
        only_in=(Syntax.PROMPT,),
    ),
    Phrase(
        _PASSWORD_CUES,
        rf"""(?i){_PASSWORD}{_WHOSE}{_IS}\s*["'`“]([^"'`”]+)["'`”]""",
        only_in=(Syntax.PROMPT,),
    ),
    Phrase(
        _PASSWORD_CUES,
        rf"(?i){_PASSWORD}{_WHOSE}(?:\s+is:?|:)\s+([a-z]+)(?:$|[.,;])",
        values.is_no_description,
        only_in=(Syntax.PROMPT,),
    ),
    Phrase(
        _PASSWORD_CUES,
        rf"""(?i)(?:^|\s){_SPOKEN}["'`]?\s+(?:is|as)\s+(?:the|my|our)\s+(?:\w+\s+)?password""",
        values.is_spoken_password,
        only_in=(Syntax.PROMPT,),
    ),
    Phrase(
        ("login", "log in", "signin", "sign in", "cred", "pass"),
        rf"(?i)\b(?:(?:log|sign) ?in|cred(?:ential)?s|pass(?:word)?)(?: with| as| are|:)+ +[\w@.`-]+ ?[/:] ?{_SPOKEN}",
        values.is_no_plain_word,
        only_in=(Syntax.PROMPT, Syntax.PROSE),
    ),
    Phrase(
        ("secret", "token", "key", "密钥", "令牌"),
        rf"(?i){_KEY}{_WHOSE}{_IS}{_SPOKEN}",
        values.is_spoken_password,
        "secret",
        only_in=(Syntax.PROMPT,),
    ),
)

PHRASES = (*_CLIENTS, *_PIPES, *_STATEMENTS, *_SENTENCES)

_ONE_WORD = r"""^\s*["']?([^\s"']+)["']?$"""
_VALUE_FIELD = (
    r"""(?i)(?:^|[\s{,])"?(?:value|secret_?string|secretbinary|data)"?:\s*(?:"((?:[^"\\]|\\.)+)"|([^\s{]+)$)"""
)
_ANY_FIELD = r"""[\w.-]"?:\s*(?:"([^"]+)"|'([^']+)'|([^\s{|>]\S*)$)|^\s*([^\s:"{}]+)$"""
# Its output is shown: it is neither captured, nor sent anywhere but through a filter.
_PRINTS = r"(?:^|[;&\n]|\bexec\b[^|;&]*?\s)\s*(?:sudo )?(?:{})[^|;&>\n]*(?:2>\S+\s*)?(?:$|[;&\n]|\|\||\| *(?:{}))"
_FILTERS = "base64|tr|jq|head|tail|cut|cat"


def _prints(*commands: str) -> str:
    return _PRINTS.format("|".join(commands), _FILTERS)


_PARAMETER_STORES = _prints(
    r"aws\b[^|;&]* (?:get-parameter|get-secret-value)",
    r"az\b[^|;&]* (?:secret show|keys list|credential show)",
    r"gcloud\b[^|;&]* versions access",
    r"vault (?:kv get|read)",
    r"(?:doppler|infisical) secrets get",
)
_KUBERNETES_SECRETS = r"\b(?:kubectl|oc)\b[^|;&]* get\b[^|;&]* secrets?\b"

STORES = (
    Store(r"^(?:(?:[^:\\]|\\.)*:){4}(.+)$", file=r"pgpass(?:\.conf)?$", kind="password"),
    Store(rf"\b(?:password|account)\s+{_ARGUMENT}", file=r"(?:[._]netrc|\.authinfo|msmtprc)$", kind="password"),
    Store(r"^[\w.@-]+:([^:\s]{4,})", file=r"(?:htpasswd|/etc/shadow)$", kind="password"),
    Store(r'"(?:auth|identitytoken)":\s*"([^"]+)"', file=r"docker/config\.json$|dockercfg$", sign='"auths"'),
    Store(
        _ONE_WORD,
        values.is_printed_secret,
        file=r"(?:^|/)(?:\.?secrets/[\w-]+|(?:[\w.-]*[._-])?(?:password|pass|token|secret|api[_-]?key))(?:\.txt)?$"
        r"|master\.key$",
    ),
    Store(
        _ANY_FIELD,
        under=r'^\s*"?(?:data|stringData)"?:(?: \{)?$',
        file=r"(?:^|/)[\w-]*secrets?\.ya?ml$",
        sign=r'kind"?: *"?Secret\b',
    ),
    Store(r'"[\w.-]+": ?"([A-Za-z0-9+/]{6,}=*)"', command=_KUBERNETES_SECRETS + r".*\.data[}'\" ]"),
    Store(_ONE_WORD, values.is_printed_secret, command=_KUBERNETES_SECRETS + r".*\.data[.\[]"),
    Store(f"{_VALUE_FIELD}|{_ONE_WORD}", values.is_printed_secret, command=_PARAMETER_STORES),
    Store(r"^[\w.-]+ {2,}(\S+)$", command=_prints("vault (?:kv get|read)")),
    Store(
        _ONE_WORD,
        values.is_printed_secret,
        command=_prints(
            r"gh auth token|heroku auth:token|gcloud auth[\w -]* print-\w+-token|aws ecr get-login-password",
            r"op read|pass show|security find-\w+-password|secret-tool lookup",
        ),
    ),
    Store(
        _ONE_WORD,
        values.is_printed_secret,
        command=_prints(rf"(?:printenv|terraform output(?: -raw)?|heroku config:get) +{_NAME}"),
    ),
    Store(
        _ONE_WORD,
        values.is_printed_secret,
        command=_prints(r"""(?:echo|printf)(?: -n| ["']?%s(?:\\n)?["']?)? +"?\$(?:env:|\{)?(?P<name>\w+)"""),
    ),
)
