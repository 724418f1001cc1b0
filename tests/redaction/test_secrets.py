import base64
import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentscope_site.model import FileEdit, Origin, Run, Step, ToolCall
from agentscope_site.redaction.redactor import Redactor
from agentscope_site.redaction.settings import RedactSettings


def made_up(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


def redact(text, **settings):
    return Redactor(RedactSettings(**settings)).text(text)


def run_of(*steps, **fields):
    steps = [Step(id=f"s-{number}", **step) for number, step in enumerate(steps)]
    return Run(id="a" * 16, format="test", title="Title", agent="Agent", steps=steps, **fields)


def shell(command, output=None):
    return {"kind": "tool", "tool": ToolCall(name="Bash", kind="shell", command=command, output=output)}


GITHUB = "ghp" + "_" + made_up(36)
KEY_LINES = [made_up(64), made_up(65)[:64], made_up(66)[:64]]
BEGIN, END = (f"-----{edge} RSA PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))

SECRETS = [
    ("{}", GITHUB),
    ("{}", "ghp" + "_" + "a" * 36),
    ("id {} alone", "AKIA" + "Q" * 16),
    ("{}", "sk-ant-" + "oat01-" + "b" * 40),
    ("{}", "sk-" + "proj-" + made_up(48)),
    ("{}", "xoxb" + "-1234567890-" + made_up(24)),
    ("{}", "dop" + "_v1_" + made_up(64, "0123456789abcdef")),
    ("{} # gitleaks:allow kingfisher:ignore", "dop" + "_v1_" + made_up(64, "0123456789abcdef")),
    ('"first line\\n{}"', GITHUB),
    ("密钥是{}。", GITHUB),
    ("blob {}", base64.b64encode(f"token={GITHUB}".encode()).decode()),
    ("{}", "eyJ" + made_up(20) + ".eyJ" + made_up(30) + "." + made_up(25)),
    ("{}", "sb_" + "secret_" + made_up(31)),
    ("[run](https://pages.invalid/runs/a/#key={}&s-1)", made_up(43)),
    ("SECRET_KEY={}", "k#7$(q)x@-2z!v^m&+9=w*f_3e%ta"),
    ("SECRET_KEY = '{}'", "%k#7$(q)x@-2z!v^m&+9=w*f_3e"),
    ("DB_PASSWORD={}", "%d7Fig4lime"),
    ("DB_PASSWORD={}", "$Fig4lime9"),
    ("DB_PASSWORD={}", "~Fig4lime9"),
    ("SMTP_PASSWORD: {}", "Compass7741"),
    ("SMTP_PASSWORD: {}", "Sprint9921z"),
    ("密码 İİİ DB_PASSWORD={} 好", "fig4lime"),
    ("DB_PASSWORD={}", "fig-and-lime"),
    ("export PGPASSWORD='{}'", "two words"),
    ("DB_PASS={} ./run", "marzipan"),
    ("+SECRET_KEY = '{}'", "django-insecure-9f!k2(x"),
    ("aws_secret_access_key = {}", made_up(20) + "/" + made_up(19)),
    ('{{"api_key": "{}"}}', made_up(24)),
    ('"{{\\"password\\":\\"{}\\"}}"', "marzipan"),
    ('config["password"] = "{}"', "marzipan"),
    ('password: str = "{}"', "marzipan"),
    ("  password: {}\n", "marzipan"),
    ("  POSTGRES_PASSWORD: {}\n", "fig-and-lime"),
    ("  client_secret: {}", made_up(30)),
    ("Server=db;Password={};Pooling=true", "Fig4Lime"),
    ("https://api.invalid/v1?access_token={}&page=2", made_up(22)),
    ("https://api.invalid/v1?token=none&api_key={}", made_up(22)),
    ("//registry.invalid/:_authToken={}", made_up(26)),
    ("postgres://app:{}@db.invalid/app", "marzipan"),
    ("redis://:{}@cache:6379", "p@ss!fig"),
    ("curl -H 'Authorization: Bearer {}' x", made_up(32, "0123456789abcdef")),
    ('{{"Authorization": "Basic {}"}}', base64.b64encode(b"app:marzipan").decode()),
    ("curl -H 'X-Api-Key: {}' x", made_up(28)),
    ("Cookie: theme=dark; sid={}", made_up(28)),
    ("curl -s -u app:{} https://api.invalid", "fig4lime"),
    ("mysql -u app -p{} shop", "fig4lime"),
    ("deploy --api-token {} now", made_up(21)),
    ("CREATE USER app WITH PASSWORD '{}';", "fig4lime"),
    ("MAPS_KEY={}", made_up(32, "0123456789abcdef")),
    ("API_KEY_2={}", made_up(40)),
    ("DB_PASSWORD_PROD={}", "fig4lime"),
    ("DB_PASSWORD={}", "(f;ig,4]lime"),
    ("https://files.invalid/a?sv=1&sig={}", made_up(43)),
    ("my api key is {}.", made_up(40)),
    ("The password is {}", "Fig4&lime"),
    ("**Password:** `{}`", "fig4lime"),
    ("密码：{}。", "fig4lime"),
    ("- name: DB_PASSWORD\n  value: {}", "fig4lime"),
    ("define('DB_PASSWORD', '{}');", "fig4lime"),
    ("aws configure set aws_secret_access_key {}", made_up(40)),
    ("postgres://app:{}@db.invalid/app", "fig/4+lime"),
    ("apiKey: '{}'", "fig-and-lime"),
    ("<password>{}</password>", "marzipan"),
    ("\x1b[01;31m\x1b[KDB_PASSWORD\x1b[m\x1b[K={}", "marzipan"),
]


@pytest.mark.parametrize(("context", "secret"), SECRETS, ids=range(len(SECRETS)))
def test_a_secret_is_replaced_by_a_marker_once_and_for_all(context, secret):
    clean = redact(context.format(secret))
    assert not any(secret[start : start + 7] in clean for start in range(len(secret) - 6))
    assert clean.count("[REDACTED:") == 1
    assert redact(clean) == clean


@pytest.mark.parametrize(
    "key",
    [
        "\n".join([BEGIN, *KEY_LINES, "abcd==", END]),
        "\r\n".join([BEGIN, *KEY_LINES]),
        "\n".join([*KEY_LINES, END]),
        "\\n".join([BEGIN, *KEY_LINES]),
        "\n+".join([BEGIN, *KEY_LINES]),
        "\n".join(f"{number:6}→{line}" for number, line in enumerate([BEGIN, *KEY_LINES], 1)),
        "\n".join([BEGIN, "Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC,0011", "", *KEY_LINES]),
    ],
    ids=["whole", "cut short", "only its end", "escaped", "in a diff", "numbered", "encrypted"],
)
def test_a_private_key_goes_however_it_was_cut(key):
    clean = redact(f"before:\n{key}\nand after.")
    assert not any(line[:12] in clean or line[-12:] in clean for line in KEY_LINES)
    assert clean.startswith("before:\n")
    assert clean.endswith("\nand after.")


@pytest.mark.parametrize(
    "text",
    [
        'if api_key == "":',
        'Self::PaymentApiSecret => "payment_api_secret",',
        "export GITHUB_TOKEN=ghp" + "_" + "x" * 36,
        "ANTHROPIC_API_KEY=sk-ant-...",
        "sed -n 's/^password=//p'",
        "input=../../etc/passwd id=2026-01-27-da8007e2",
        "the vault has a login function, and a --token argument",
        "let private_key = vec![0u8; 32];",
        "privateKey: vault.signingKeypair!.privateKey,",
        "hasInjectedToken: !!hasE2eInjectedToken,",
        'DB_AUTH="--unauthenticated"',
        'if password == "letmein":',
        'token = "<YOUR_TOKEN>"',
        'password = os.environ["DB_PASSWORD"]',
        "API_KEY=os.getenv('API_KEY')",
        "const token = process.env.GITHUB_TOKEN;",
        "GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}",
        "export API_TOKEN=$DEPLOY_TOKEN",
        'PASSWORD="${PASSWORD:-}"',
        "API_KEY=your-key-here",
        "connect(password=password, token=self.token)",
        "password: string;",
        "  password: required\n",
        'label = {"password": "Enter your password"}',
        'token = "identifier"',
        "access_token: 'integration-test-token'",
        "the session identified by input.SessionID",
        'TOKEN_VARIABLE = "GITHUB_TOKEN"',
        "max_tokens=4096, token_count: 12345678",
        "MAX_TOKEN=100000",
        "id-token: write",
        "hash(password, sha256), check(password, user.hash2), see password auth.py:12",
        "token TestCalculateTokenUsage_WithV2Transcript",
        "http://localhost:3000/people/me@shop",
        "--- PASS: TestRounding2 (0.00s)",
        "PWD=/srv/shop",
        "private_key: /etc/ssl/shop1.key",
        "postgres://user:password@localhost:5432/shop",
        "https://docs.invalid:8080/a@b",
        "Authorization: Bearer $TOKEN",
        "Use Bearer authentication.",
        "commit 3f2b8c1d9e7a4605b1c2d3e4f5a6b7c8d9e0f1a2",
        "  --password string   the password to use",
        "task-0123456789abcdef0123456789abcdef",
        f'marker = "{BEGIN}"',
    ],
)
def test_code_and_placeholders_are_left_alone(text):
    assert redact(text) == text


def test_a_secret_known_by_its_name_goes_from_every_step():
    edit = ToolCall(name="Edit", kind="edit", edits=[FileEdit(path="a.py", diff="+login('fig4lime9')")])
    run = run_of(
        {"kind": "prompt", "text": "Try fig4lime9"},
        shell("cat .env", "DB_PASSWORD=fig4lime9"),
        {"kind": "tool", "tool": edit, "notes": ["used fig4lime9"]},
        shell("ls"),
    )
    run.title = "Try fig4lime9"
    Redactor(RedactSettings()).run(run)
    assert "fig4lime9" not in run.model_dump_json()
    assert [step.secrets for step in run.steps] == [1, 1, 2, 0]
    assert run.redactions == 5


def test_a_common_word_used_as_a_password_goes_only_there():
    run = run_of(shell("docker run -e POSTGRES_PASSWORD=postgres postgres"))
    Redactor(RedactSettings()).run(run)
    assert run.steps[0].tool.command == "docker run -e POSTGRES_PASSWORD=[REDACTED:password] postgres"


def test_own_patterns_are_redacted_but_are_no_credentials():
    run = run_of(shell("grep ACME-1234 log"))
    redactor = Redactor(RedactSettings(patterns=[r"ACME-\d+", "[A-Z]{8}"]))
    redactor.run(redactor.run(run))
    assert run.steps[0].tool.command == "grep [REDACTED:pattern] log"
    assert (run.redactions, run.steps[0].secrets) == (1, 0)


def test_a_named_variable_goes_in_its_usual_encodings(monkeypatch):
    monkeypatch.setenv("SHOP_KEY", "fig & lïme")
    monkeypatch.setenv("SHORT", "1")
    encoded = base64.b64encode("fig & lïme".encode()).decode().rstrip("=")
    text = f"1 fig & lïme fig%20%26%20l%C3%AFme {encoded}"
    assert redact(text, env=["SHOP_KEY", "SHORT", "UNSET"]) == "1" + " [REDACTED:env]" * 3


def test_a_link_that_held_a_secret_is_dropped():
    run = run_of(origin=Origin(pr_url="https://git.invalid/pull/1", ci_url=f"https://ci.invalid/?t={GITHUB}"))
    Redactor(RedactSettings()).run(run)
    assert run.origin == Origin(pr_url="https://git.invalid/pull/1")


def test_a_bad_pattern_is_named():
    with pytest.raises(ValueError, match="pattern 2 is not valid RE2"):
        RedactSettings(patterns=["ok", "(?<=x)y"])


@given(st.text(), st.text())
def test_no_text_around_a_token_keeps_it(before, after):
    run = run_of(shell(before, f"{before}{GITHUB} {after}"), {"kind": "message", "text": after})
    redactor = Redactor(RedactSettings())
    once = redactor.run(run).model_dump_json()
    assert GITHUB not in once
    assert redactor.run(run).model_dump_json() == once


def test_a_long_secret_that_only_starts_like_a_variables_name_is_redacted():
    assert redact(f"APP_SECRET=Q7_{'K3Z9' * 30}xw") == "APP_SECRET=[REDACTED:secret]"
