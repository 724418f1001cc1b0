"""A Dockerfile or a Compose file is reached only by what builds, checks or starts it."""

import pytest

from tests.analysis.runs import GREEN, Story


@pytest.mark.parametrize(
    ("path", "line", "is_reached"),
    [
        ("Dockerfile", "pytest", False),
        ("infra/docker-compose.dev.yml", "pytest", False),
        ("Dockerfile", "docker compose run --rm api pytest", True),
        ("compose.yml", "pytest tests/e2e", True),
        ("api/Dockerfile", "cd api && docker build .", True),
        ("api/Dockerfile", "docker build -t shop api", True),
        ("api/Dockerfile", "docker buildx build -f api/Dockerfile .", True),
        ("api/Dockerfile", "docker build .", False),
        ("api/Dockerfile", "docker compose build", True),
        ("api/Dockerfile", "docker compose config -q", False),
        ("api/Dockerfile", "hadolint api/Dockerfile", True),
        ("api/Dockerfile", "ruff check .", False),
        ("compose.override.yml", "docker-compose config -q", True),
        ("compose.dev.yml", "docker compose -f compose.yml -f compose.dev.yml config -q", True),
        ("compose.dev.yml", "docker compose config -q", False),
        ("compose.yml", "docker build .", False),
        ("shop/price.py", "docker compose build", False),
    ],
)
def test_what_reaches_a_container_file(path, line, is_reached):
    story = Story().edit(path).shell(line, GREEN if "pytest" in line else "")
    assert (not story.rules) == is_reached


def test_a_task_that_does_not_say_what_it_ran_may_start_containers():
    assert not Story().edit("compose.yml").suite().rules


def test_the_finding_says_why_the_tests_do_not_count():
    finding = Story().edit().edit("Dockerfile").green().finding("untested-change")
    assert "`Dockerfile`" in finding.message
    assert "it does not build or start containers" in finding.message
