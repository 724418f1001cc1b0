"""A private repository, from `init` to a reviewer's browser. Its Pages site is public, and nobody has a token."""

import re

from playwright.sync_api import expect

from agentscope_site import site_key
from tests.capture.conftest import Developer
from tests.publishing.helpers import every_object, git, links_in, push
from tests.sites import contents, run_cli


def link_named(comment, label):
    return re.search(rf"\[{label}\]\((.*?)\)", comment)[1]


def test_a_push_alone_gives_a_review_that_only_the_team_can_open(
    tmp_path, repo, remote, github, actions, claude_folder, open_page, monkeypatch
):
    # The lead.
    said = run_cli("init", "--source", ".", "--site-url", actions.site_url, "--encrypt").stderr
    key = actions.secrets[site_key.VARIABLE] = re.search(r"^ +([\w-]{43})$", said, re.MULTILINE)[1]
    push(repo, {})

    # A developer, in a clone of their own.
    git(tmp_path, "clone", "--quiet", remote, "laptop")
    developer = Developer(tmp_path / "laptop", tmp_path / "home", remote)
    monkeypatch.chdir(developer.folder)
    git(developer.folder, "config", "user.name", "Second Developer")
    assert developer.run("enable", answer="y\n").exit_code == 0
    developer.keep(developer.session("Draft my notice").edit("notice.md"))
    git(developer.folder, "switch", "--quiet", "--create", "fix")
    session = developer.work("tariff")
    assert (developer.push().returncode, developer.published, github.requests) == (0, {session.id}, [])
    github.open_pull(7)
    actions.pull_request(7, "opened")
    assert [status["state"] for status in github.statuses] == ["success"]

    # A reviewer, who follows the comment.
    comment = github.comments[0]["body"]
    assert "Second Developer" in comment
    assert all(f"#key={key}" in link for link in links_in(comment))
    review_link, step_link = link_named(comment, "Open the review"), link_named(comment, r"step \d+")
    expect(open_page(review_link).get_by_text("tariff_rate").first).to_be_visible()
    page = open_page(step_link)
    expect(page.locator(".step.current")).to_contain_text("3 passed")
    assert key not in page.url

    # A stranger, who has the addresses.
    for link in (review_link, step_link):
        page = open_page(link.partition("#")[0])
        expect(page.get_by_label("Key or link")).to_be_visible()
        assert "tariff" not in page.content()

    # More code, which no session wrote.
    developer.commit("tariff.py", (developer.folder / "tariff.py").read_text() + "\n\nDEFAULT_RATE = read_rate()\n")
    developer.push()
    actions.pull_request(7)
    head = git(developer.folder, "rev-parse", "HEAD").strip()
    assert (github.statuses[-1]["sha"], github.statuses[-1]["state"]) == (head, "failure")

    # Someone leaves, and the lead changes the key.
    new_key = actions.secrets[site_key.VARIABLE] = site_key.new_key()
    actions.run("agentscope-site.yml", "workflow_dispatch", {})
    (comment,) = (each["body"] for each in github.comments)
    assert key not in comment
    expect(open_page(review_link).get_by_label("Key or link")).to_be_visible()
    expect(open_page(link_named(comment, "`tariff.py`")).get_by_text("read_rate").first).to_be_visible()

    assert (github.dispatches, actions.warnings()) == ([], [])
    site = contents(github.live_site)
    assert not any(b"tariff" in data or "tariff" in name for name, data in site.items())
    texts = (*actions.logs, *actions.summaries, str(github.statuses))
    for written in (*map(str.encode, texts), *actions.uploads, every_object(remote), *site.values()):
        assert key.encode() not in written and new_key.encode() not in written
