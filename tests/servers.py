"""Real `serve` commands on loopback."""

import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx
from playwright.sync_api import expect


def eventually(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def expect_landing(page, session):
    page.wait_for_url(f"**/runs/{session.id}/index.html", timeout=60_000)
    expect(page.locator(".as-run h1")).to_contain_text(session.rows[0]["message"]["content"])


@contextmanager
def server(folder, *arguments, base="", **options):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    process = subprocess.Popen([sys.executable, "-m", *(a.format(port=port) for a in arguments)], cwd=folder, **options)
    origin = f"http://127.0.0.1:{port}"

    def is_up():
        assert process.poll() is None
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    try:
        eventually(is_up)
        headers = {"Origin": origin, "X-AgentScope-Import": "1"}
        with httpx.Client(base_url=f"{origin}/{base}", headers=headers, timeout=90, trust_env=False) as client:
            yield client
    finally:
        process.terminate()
        process.wait()
