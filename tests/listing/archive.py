"""The small archive that the index's tests share, and ways to read its pages."""

from datetime import UTC, datetime, timedelta

from tests.sessions import Session

PASSED = "===== 3 passed in 0.10s ====="
FAILED = "FAILED tests/a.py::test_x - AssertionError\n===== 1 failed, 2 passed in 0.10s ====="
NOISE = "compiling module\n" * 200
MARKUP = "<img src=x onerror=alert(1)> </script>"


def tax_edit(session):
    return session.read("src/tax.py").edit("src/tax.py")


VERIFIED = tax_edit(Session("Round the tax", start="2026-03-01T22:30:00Z")).shell("pytest", PASSED).say("Done.")
UNTESTED = tax_edit(Session("Change the tax", start="2026-03-03T10:00:00Z", branch="tax")).say("Changed.")
FAILING = (
    Session("Keep people signed in", start="2026-03-10T10:00:00Z", cwd="/srv/portal", branch="login")
    .read("src/auth/session.ts")
    .edit("src/auth/session.ts", new="export function refreshIdleToken() {}")
    .shell("node probe.js", f"{NOISE}  code: 'ECONNRESET',\n{NOISE}")
    .shell("pytest", NOISE + FAILED, exit_code=1)
    .say("One test still fails. The tax code is untouched.")
)
CHINESE = (
    Session("修复登录超时的问题", start="2026-03-11T10:00:00Z")
    .read("old/src/tax.py")
    .edit("old/src/tax.py")
    .shell("pytest", PASSED)
    .say("数据库连接已经恢复。Voilà, the session is in a ts file.")
)
QUESTION = Session(f"Explain {MARKUP}", start="2026-03-12T10:00:00Z").say(f"Harmless {MARKUP}")
NEWEST_FIRST = [QUESTION, CHINESE, FAILING, UNTESTED, VERIFIED]

START = datetime(2026, 3, 1, tzinfo=UTC)
MANY = [
    Session(f"Task {n}", start=(START - timedelta(days=2 * n)).isoformat()).say(f"ticket{n}x {'filler ' * 400}")
    for n in range(210)
]


def write_archive(folder):
    for session in NEWEST_FIRST:
        session.write(folder)
    (folder / "broken.jsonl").write_text('{"mystery": 1}\n')


def ids(*sessions):
    return [session.id for session in sessions]


def shown(page):
    page.wait_for_selector("[data-state=ready]")
    return page.eval_on_selector_all("tr[data-run]", "rows => rows.map(row => row.dataset.run)")


def drop_files(page, selector, files):
    transfer = page.evaluate_handle(
        """files => {
            const transfer = new DataTransfer();
            for (const [name, text] of Object.entries(files)) transfer.items.add(new File([text], name));
            return transfer;
        }""",
        files,
    )
    for event in ("dragover", "drop"):
        page.dispatch_event(selector, event, {"dataTransfer": transfer})
