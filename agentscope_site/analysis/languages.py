"""The language families of source files. One test runner speaks for one family."""

import posixpath
from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    title: str
    extensions: str
    comment: str | None = "//"  # None where its comments are not told from code
    compiled: bool = False  # to run its tests is also to build it
    manifests: str = ""  # the files that set a project up
    guests: str = ""  # the extensions of other languages that its runners run, and that are written otherwise


LANGUAGES = {
    "python": Language("Python", "py pyi pyx", "#", manifests="pyproject.toml setup.cfg requirements.txt"),
    "javascript": Language(
        "JavaScript", "js jsx mjs cjs ts tsx mts cts vue svelte astro", manifests="package.json tsconfig.json"
    ),
    "go": Language("Go", "go", compiled=True, manifests="go.mod"),
    "rust": Language("Rust", "rs", compiled=True, manifests="Cargo.toml"),
    "jvm": Language("JVM", "java kt kts scala groovy gradle", compiled=True, manifests="pom.xml", guests="clj"),
    "dotnet": Language(".NET", "cs", compiled=True, guests="fs vb"),
    "c": Language("C", "c cc cpp cxx h hpp m mm", compiled=True),
    "swift": Language("Swift", "swift", compiled=True),
    "ruby": Language("Ruby", "rb", "#", manifests="Gemfile"),
    "php": Language("PHP", "php", manifests="composer.json"),
    "elixir": Language("Elixir", "ex exs", "#", guests="erl gleam"),
    "dart": Language("Dart", "dart"),
    "r": Language("R", "r", "#"),
    "julia": Language("Julia", "jl", "#"),
    "haskell": Language("Haskell", "hs", None, compiled=True),
    "ocaml": Language("OCaml", "ml mli", None, compiled=True),
    "zig": Language("Zig", "zig", compiled=True),
    "shell": Language("shell", "sh bash zsh fish bats ps1", "#"),
    "terraform": Language("Terraform", "tf", "#"),
}
_FAMILIES = {
    extension: name
    for name, language in LANGUAGES.items()
    for extension in f"{language.extensions} {language.guests}".split()
}
_COMMENTS = {extension: each.comment for each in LANGUAGES.values() for extension in each.extensions.split()}
_MANIFESTS = {file: name for name, language in LANGUAGES.items() for file in language.manifests.split()}
# Source that the tests of any family may load, or whose runners we do not know.
_OTHER_SOURCE = {"sql", "css", "scss", "html", "proto", "feature", "lua", "pl"}


def extension_of(path: str) -> str:
    return posixpath.splitext(path)[1][1:].lower()


def family_of(path: str) -> str | None:
    return _FAMILIES.get(extension_of(path))


def comment_marker(path: str) -> str | None:
    extension = extension_of(path)
    return "#" if extension in ("toml", "yml", "yaml") else _COMMENTS.get(extension)


def family_set_up_by(path: str) -> str | None:
    return _MANIFESTS.get(posixpath.basename(path))


def is_source(path: str) -> bool:
    return family_of(path) is not None or extension_of(path) in _OTHER_SOURCE
