"""A reader never loses their place, in Chromium."""

import pytest
from playwright.sync_api import expect

from agentscope_site.model import Step
from tests.run_page.runs import FAILED, call, exported, made_run

CURRENT = ".current > a"


def commands(total):
    steps = [call(number, command=f"echo {number}", output=f"said-{number}.") for number in range(1, total + 1)]
    steps[9] = call(10, command="pytest", output=FAILED, exit_code=1, status="error")
    return made_run(*steps)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    return exported(commands(200), tmp_path_factory.mktemp("place"))


def scroll_to(page, number):
    page.locator(f"#s-{number}").evaluate("row => row.scrollIntoView({ block: 'center' })")


def test_keys_work_after_a_filter_is_chosen(visit, address):
    page = visit(address)
    page.focus("#as-kind")
    page.select_option("#as-kind", "shell")
    for key, number in (("e", "10"), ("j", "11")):
        page.keyboard.press(key)
        expect(page.locator(CURRENT)).to_have_text(number)
    expect(page.locator("#as-kind")).to_have_value("shell")


def test_a_match_stays_in_view_when_the_search_is_cleared(visit, address):
    page = visit(address + "?search=said-150.")
    expect(page.locator(".current .output")).to_be_in_viewport()
    page.keyboard.press("x")
    expect(page.locator("#as-status")).to_have_text("200 steps")
    expect(page.locator("#s-150 .output")).to_be_in_viewport()


def test_the_timeline_is_as_it_was_left_and_keys_go_on_from_there(visit, address):
    page = visit(address)
    scroll_to(page, 120)
    top = page.locator("#s-120").bounding_box()["y"]
    page.locator(".tabs a", has_text="Checks").click()
    expect(page.locator("#as-checks")).to_be_visible()
    page.locator(".tabs a", has_text="Timeline").click()
    assert page.locator("#s-120").bounding_box()["y"] == pytest.approx(top, abs=1)
    page.keyboard.press("j")
    assert 100 < int(page.locator(CURRENT).inner_text()) <= 120


def test_on_a_phone_the_timeline_comes_back_at_the_current_step(visit, address):
    page = visit(address + "#s-150", viewport={"width": 390, "height": 800})
    expect(page.locator(".current .output")).to_be_in_viewport()
    page.locator(".tabs a", has_text="Checks").click()
    expect(page.locator("#as-checks")).to_be_visible()
    page.locator(".tabs a", has_text="Timeline").click()
    expect(page.locator("#s-150 .output")).to_be_in_viewport()


@pytest.mark.parametrize("leave", [".tabs [href='#as-changes']", ".verdict a"])
def test_the_replay_pauses_when_the_reader_goes_elsewhere(visit, address, leave):
    page = visit(address)
    page.click("#as-play")
    expect(page.locator("#as-play")).to_have_text("Pause")
    page.locator(leave).first.dispatch_event("click")
    assert page.inner_text("#as-play") == "Play"


def test_a_page_of_the_grown_run_takes_over_the_place(visit, address, tmp_path):
    exported(commands(210), tmp_path)
    page = visit(address + "#s-150")
    expect(page.locator(".current .output")).to_be_in_viewport()
    page.evaluate(
        """async (html) => {
          const old = document.querySelector(".as-run"), running = await old.started;
          const fresh = new DOMParser().parseFromString(html, "text/html").querySelector(".as-run");
          old.after(fresh);
          await AgentScope.startRun(fresh, running.place());
          running.stop();
          const scrolled = scrollY;
          old.remove();
          scrollTo(0, scrolled);
        }""",
        (tmp_path / "run.html").read_text(encoding="utf-8"),
    )
    fresh = page.locator(".as-run")
    expect(fresh.locator("#as-status")).to_have_text("210 steps")
    expect(fresh.locator(".current .output")).to_have_text("said-150.")
    page.keyboard.press("j")
    expect(fresh.locator(CURRENT)).to_have_text("151")


def test_an_anchor_of_an_earlier_release_opens_the_step_that_holds_it(visit, tmp_path):
    step = Step(id="s-2", kind="message", text="Done", former_ids=["s-old"], rewound=True)
    page = visit(exported(made_run(call(1, command="ls"), step), tmp_path) + "#s-old")
    expect(page.locator(CURRENT)).to_have_text("2")
    expect(page.locator(".current em")).to_have_text("rewound")
