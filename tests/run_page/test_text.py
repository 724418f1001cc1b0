import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentscope_site.rendering.run_page.markdown import markdown
from agentscope_site.rendering.run_page.terminal import coloured
from agentscope_site.rendering.run_page.text import diff_blocks, diff_counts, excerpt, preview
from agentscope_site.rendering.syntax import coloured_diff, plain_diff


@pytest.mark.parametrize(
    ("output", "pieces"),
    [
        ("\x1b[1;31mno\x1b[22m way\x1b[m.", [("red bold", "no"), ("red", " way"), ("", ".")]),
        ("\x1b[92mok\x1b[39m", [("green", "ok")]),
        ("\x1b[38;5;196mx", [("red", "x")]),
        ("\x1b[38;2;0;200;210mx", [("cyan", "x")]),
        ("\x1b[38:2::0:200:0mx", [("green", "x")]),
        ("\x1b[48;5;31mx", [("", "x")]),
        ("\x1b[2K\x1b[?25l\x1b(B\x1b]0;title\x07x", [("", "x")]),
        ("\x1b]8;;http://a.example\x1b\\x\x1b]8;;\x1b\\", [("", "x")]),
        ("10%\r50%\r100%\r\ndone\r\n", [("", "100%\ndone\n")]),
    ],
)
def test_terminal_codes_become_classes(output, pieces):
    assert coloured(output) == pieces


@given(st.text("ab\n", max_size=80), st.integers(4, 40), st.booleans())
def test_an_excerpt_accounts_for_every_character(text, limit, tail):
    part = excerpt(text, limit, tail=tail)
    assert text.startswith(part.head) and text.endswith(part.tail)
    assert len(part.head) + len(part.tail) <= limit
    assert len(part.head) + part.omitted + len(part.tail) == len(text)


def test_a_diff_is_split_where_its_lines_change_kind():
    diff = "@@ -1 +1 @@\n a - b\n-c\n--d\n+e\n f"
    assert diff_blocks(plain_diff(diff)) == [
        ("i", "@@ -1 +1 @@"),
        ("", " a - b"),
        ("del", "-c\n--d"),
        ("ins", "+e"),
        ("", " f"),
    ]
    assert diff_counts(diff) == (1, 2)


def test_each_side_of_a_diff_is_coloured_by_itself():
    assert coloured_diff("src/a.py", '-s = """\n+return 1  # one') == [
        ["-", "s = ", ("string", '"""')],
        ["+", ("keyword", "return"), " ", ("literal", "1"), "  ", ("comment", "# one")],
    ]


@given(
    st.text("+- @\n\t\"'`/*#<a1", max_size=40),
    st.sampled_from(["a.py", "a.go", "a.yaml", "a.php", "Makefile", "a.zzz"]),
)
def test_colouring_keeps_every_character(diff, path):
    assert diff_blocks(coloured_diff(path, diff)) == diff_blocks(plain_diff(diff))


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("List<String> &amp;", "<p>List&lt;String&gt; &amp;amp;</p>"),
        ("see __init__.py, **now**", "<p>see __init__.py, <strong>now</strong></p>"),
        ("# Plan", "<h3>Plan</h3>"),
        ("[a](src/a.py) [b](javascript:x)", "<p>[a](src/a.py) [b](javascript:x)</p>"),
        ("![a](https://a.example/i)", '<p>!<a href="https://a.example/i" rel="nofollow noreferrer">a</a></p>'),
        ("Result\n===\n~1s to 2s~ ~~no~~", "<p>Result<br>\n===<br>\n~1s to 2s~ <s>no</s></p>"),
        ("<task>\n3. `a<b`", "<p>&lt;task&gt;<br>\n3. <code>a&lt;b</code></p>"),
        (
            '[a](https://a.example/"x_y&z)',
            '<p><a href="https://a.example/&#34;x_y&amp;z" rel="nofollow noreferrer">a</a></p>',
        ),
        ("|a|\n|-|\n|b|", "<table><tr><th>a</th></tr><tr><td>b</td></tr></table>"),
        ("[1]: https://a.example", "<p>[1]: https://a.example</p>"),
    ],
)
def test_markdown_loses_no_text_and_loads_nothing(text, html):
    assert markdown(text).strip() == html


@pytest.mark.parametrize("mark", ["> ", "- ", "["])
def test_deeply_nested_markdown_keeps_its_words_or_is_declined(mark):
    for depth in range(40):
        html = markdown(mark * depth + "deep")
        assert (html is None and depth > 6) or "deep" in html


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("## Done\n\nIt is **very much finished**", "Done It is <strong>very muc…</strong>"),
        ("**`<a>`** `**`", "<strong><code>&lt;a&gt;</code></strong> <code>**</code>"),
        ("2**3 **/a/** it`s", "2**3 **/a/** it`s"),
    ],
)
def test_a_preview_is_one_line_without_stray_marks(text, html):
    assert preview(text, 22) == html
