"""Measures how many made-up secrets get past redaction, and how many harmless values it takes."""

import random
import string
import time
from collections import Counter
from collections.abc import Callable

import click

from agentscope_site.model import Run, Step
from agentscope_site.redaction.redactor import Redactor
from agentscope_site.redaction.settings import RedactSettings
from benchmarks.redaction_places import HARMLESS_PLACES, SECRET_PLACES, Place

_ALPHANUMERIC = string.ascii_letters + string.digits
# Some hold a telling word or a type's name, as real passwords do.
_WORDS = ("compass", "sprint", "lantern", "secret", "token", "walnut", "monkey", "bypass", "glacier", "saffron")
_PASSWORD_NAMES = ("DB_PASSWORD", "SMTP_PASS", "REDIS_PW", "PGPASSWORD", "ADMIN_PASSWORD_PROD", "KEYSTORE_PASSPHRASE")
_OTHER_NAMES = ("API_TOKEN", "JWT_SECRET", "STRIPE_KEY", "CLIENT_SECRET", "MAPS_API_KEY", "SECRET_KEY_BASE")


def _characters(chance: random.Random, alphabet: str, length: int) -> str:
    return "".join(chance.choices(alphabet, k=length))


def _with_symbols(chance: random.Random) -> str:
    characters = list(_characters(chance, _ALPHANUMERIC, 14))
    for symbol in chance.choices("!#%*+^~@", k=2):
        characters.insert(chance.randrange(len(characters)), symbol)
    return "".join(characters)


SHAPES: dict[str, Callable[[random.Random], str]] = {
    "letters and digits": lambda chance: _characters(chance, _ALPHANUMERIC, 20),
    "hexadecimal": lambda chance: _characters(chance, "0123456789abcdef", 32),
    "with symbols": _with_symbols,
    "a word and digits": lambda chance: f"{chance.choice(_WORDS).title()}{chance.randrange(1000, 9999)}z",
    "capitalised words": lambda chance: "".join(word.title() for word in chance.sample(_WORDS, 4)),
    "hyphenated words": lambda chance: "-".join(chance.sample(_WORDS, 4)),
    "small letters only": lambda chance: "".join(chance.sample(_WORDS, 2)),
}


def redacted(place: Place, name: str, value: str) -> Run:
    step = Step(id="s-1", **place.filled(name, value))
    return Redactor(RedactSettings()).run(Run(id="0" * 12, format="", title="", agent="", steps=[step]))


def leaks(place: Place, chance: random.Random, shape: str) -> bool:
    """Any six characters in a row that survive count as a leak."""
    name, value = chance.choice(_PASSWORD_NAMES + _OTHER_NAMES), SHAPES[shape](chance)
    without_value = redacted(place, name, "").model_dump_json()
    published = redacted(place, name, value).model_dump_json().replace("REDACTED:secret", "")
    pieces = (value[start : start + 6] for start in range(len(value) - 5))
    return any(published.count(piece) > without_value.count(piece) for piece in pieces)


def is_damaged(place: Place, chance: random.Random) -> bool:
    name = chance.choice(_PASSWORD_NAMES + _OTHER_NAMES)
    return redacted(place, name, _characters(chance, "0123456789abcdef", 40)).redactions > 0


def seconds_for_tokens(count: int) -> float:
    chance = random.Random(count)
    text = "\n".join(f"API_TOKEN={_characters(chance, _ALPHANUMERIC, 24)}" for _ in range(count))
    started = time.process_time()
    Redactor(RedactSettings()).text(text)
    return time.process_time() - started


@click.command(help=__doc__)
@click.option("--seed", default=1)
@click.option("--each", default=10, help="Values of each shape in each place.")
@click.option("--show", is_flag=True, help="Name the places that went wrong.")
def main(seed: int, each: int, show: bool) -> None:
    chance = random.Random(seed)
    wrong: Counter[str] = Counter()
    for shape in SHAPES:
        leaked = [place for place in SECRET_PLACES * each if leaks(place, chance, shape)]
        click.echo(f"{shape}: {len(leaked)} of {len(SECRET_PLACES) * each} leaked")
        wrong.update(f"{shape}: {place}" for place in leaked)
    damaged = [place for place in HARMLESS_PLACES * each if is_damaged(place, chance)]
    click.echo(f"harmless: {len(damaged)} of {len(HARMLESS_PLACES) * each} redacted")
    wrong.update(f"harmless: {place}" for place in damaged)
    for count in (2_000, 20_000, 40_000):
        click.echo(f"{count} distinct tokens in one output: {seconds_for_tokens(count):.2f} s")
    if show:
        click.echo("\n".join(f"{times} × {what}" for what, times in wrong.items()))


if __name__ == "__main__":
    main()
