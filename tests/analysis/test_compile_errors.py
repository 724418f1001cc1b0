"""A compiler's error is cleared by whatever compiles the same code again."""

import pytest

from tests.analysis.runs import Story

RUST_BROKEN = (
    "error[E0308]: mismatched types\n --> crates/cart/src/lib.rs:4:5\n"
    "error: could not compile `cart` (lib) due to 1 previous error"
)
RUST_PASSED = "test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 9 filtered out; finished in 0.01s"


@pytest.mark.parametrize(
    ("failing", "later", "is_cleared"),
    [
        ("cargo check -p cart", "cargo test -p cart --test totals rounds", True),
        ("cargo check -p cart", "cargo clippy -p cart", True),
        ("cargo check -p cart", "cargo clippy -p price", False),
        ("cargo check -p cart", "cargo build -p price", False),
        ("cargo check -p cart", "cargo fmt --check", False),
        ("cargo check -p cart --tests", "cargo clippy -p cart", False),
        ("cargo check -p cart --tests", "cargo clippy -p cart --all-targets", True),
        ("cargo check -p cart --no-default-features", "cargo test -p cart", False),
        ("cargo check -p cart --no-default-features", "cargo test -p cart --no-default-features", True),
    ],
)
def test_what_clears_an_error_of_rustc(failing, later, is_cleared):
    story = Story().edit("crates/cart/src/lib.rs").shell(failing, RUST_BROKEN, 101)
    story.edit("crates/cart/src/lib.rs", "+y").shell(later, RUST_PASSED if " test " in later else "")
    assert ("failing-checks" not in story.rules) == is_cleared


@pytest.mark.parametrize(("later", "is_cleared"), [("go vet ./cart/...", True), ("go vet ./price/...", False)])
def test_go_vet_compiles_what_it_is_given(later, is_cleared):
    broken = "# example.com/shop/cart\ncart/cart.go:4:2: undefined: rate"
    story = Story().edit("cart/cart.go").shell("go build ./cart/...", broken, 1).shell(later)
    assert ("failing-checks" not in story.rules) == is_cleared
