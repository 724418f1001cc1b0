"""Secrets that only their place gives away."""

import csv
import random

import pytest

from agentscope_site.archive.runs import collect_runs
from agentscope_site.redaction.redactor import Redactor
from agentscope_site.redaction.settings import RedactSettings
from agentscope_site.settings import Settings
from agentscope_site.site_key import VARIABLE, new_key
from benchmarks.redaction import SHAPES, is_damaged, leaks, redacted
from benchmarks.redaction_places import HARMLESS_PLACES, SECRET_PLACES, Place

PLAIN_WORDS = {"hyphenated words", "small letters only"}


@pytest.mark.parametrize("shape", sorted(SHAPES.keys() - PLAIN_WORDS))
def test_no_place_leaks_a_value(shape):
    chance = random.Random(shape)
    assert [place for place in SECRET_PLACES if leaks(place, chance, shape)] == []


def test_outside_sentences_a_password_of_plain_words_goes_too():
    places = [place for place in SECRET_PLACES if place.how not in ("prompt", "message")]
    kept = [place for place in places if "walnutglacier" in redacted(place, "DB_PW", "walnutglacier").model_dump_json()]
    assert kept == []


def test_references_placeholders_and_code_stay_whole():
    chance = random.Random(1)
    # A long random value after "token" goes whatever its name, which a paging token pays for.
    places = [place for place in HARMLESS_PLACES if "page_token" not in place.text]
    assert [place for place in places if is_damaged(place, chance)] == []


@pytest.mark.parametrize(
    "table",
    [
        "| Token | Use |\n|---|---|\n| color-primary-500 | Buttons |",
        "| Pass | Fail |\n|---|---|\n| round1check | round2check |",
        "user,password\nadmin,${ADMIN_PASSWORD}\nguest,changeme",
    ],
)
def test_a_table_of_no_secrets_stays_whole(table):
    assert Redactor(RedactSettings()).files([("notes.md", table)]) == [table]


def test_a_second_pass_changes_nothing():
    redactor = Redactor(RedactSettings())
    for place in SECRET_PLACES:
        run = redacted(place, "DB_PASSWORD", "Walnut#4412z")
        once = run.model_dump_json()
        assert redactor.run(run).model_dump_json() == once


@pytest.mark.parametrize(
    ("path", "clean"), [("app.yml", "+password: [REDACTED:password]"), ("app.py", "+password: HashedWalnutValue")]
)
def test_the_same_line_is_a_value_in_data_and_an_expression_in_code(path, clean):
    assert Redactor(RedactSettings()).files([(path, "+password: HashedWalnutValue")]) == [clean]


@pytest.mark.parametrize(
    ("how", "where", "text"),
    [
        ("read", ".env", "A=1\nDB_PASSWORD=«v» # old\nB=2"),
        ("print", "cat a.config", "Server=db;Password=«v»;Encrypt=true"),
        ("run", "", "mysql -u root \\\n  -p'«v»' shop && echo done"),
        ("read", "db.yaml", "kind: Secret\nmetadata:\n  name: shop\ndata:\n  admin: «v»\ntype: Opaque"),
        ("print", "printenv API_TOKEN; ls", "«v»\nREADME.md\nsrc"),
        ("prompt", "", "The password is «v». Go on."),
        ("read", "users.csv", 'name,Password,team\nfirst7,"«v»",blue42x\nsecond7,«v»,red42xy'),
        ("write", "NOTES.md", "| User | DB password |\n|---|---|\n| admin42 | `«v»` |\n\n| a | Release2024x |"),
        ("print", "psql -c 'table users'", " id | password\n----+---------\n  1 | «v»\n(1 row)"),
        ("read", "build.gradle", 'storePassword "«v»"\nkeyAlias "upload2024"'),
        ("read", "api.py", 'requests.get(url, auth=("deploy42", "«v»"))'),
        ("write", "mail.py", "smtp.login(user, '«v»')"),
        ("run", "", "flyctl secrets set -a shop42 MAILER=«v»"),
    ],
)
def test_only_the_value_goes(how, where, text):
    place = Place(how, where, text)
    published = redacted(place, "", "Walnut4412z").steps[0].model_dump_json(exclude={"secrets"})
    expected = redacted(place, "", "[REDACTED:secret]").steps[0].model_dump_json(exclude={"secrets"})
    assert published.replace(":password]", ":secret]") == expected


def test_thousands_of_values_go_from_where_they_recur():
    tokens = [f"walnut{number:08}" for number in range(3000)]
    named, bare = "\n".join(f"API_TOKEN={token}" for token in tokens), " ".join(tokens)
    _, clean = Redactor(RedactSettings()).files([(".env", named), ("notes.txt", bare)])
    assert clean.split() == ["[REDACTED:secret]"] * 3000


def test_the_archives_own_key_always_goes(monkeypatch):
    monkeypatch.setenv(VARIABLE, key := new_key())
    assert key not in Redactor(RedactSettings()).text(f"see {key}")


def test_the_shared_cases_are_clean(shared_data):
    folder = shared_data / "cases/secrets"
    with (folder / "planted.tsv").open() as table:
        cases = list(csv.DictReader(table, delimiter="\t"))
    assert cases
    for case in cases:
        (run,) = collect_runs([folder / f"{case['case']}.jsonl"], Settings())
        assert [value for value in case["values"].split() if value in run.model_dump_json()] == []


def test_real_sessions_with_no_secret_lose_nothing(shared_data):
    runs = collect_runs([shared_data / "archive/team"], Settings())
    assert [run.redactions for run in runs] == [0] * 40
