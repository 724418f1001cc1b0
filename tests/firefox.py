"""Drives the system's Firefox over WebDriver BiDi. Playwright drives only its own patched build."""

import json
import os
import re
import shutil
import subprocess
import time
from contextlib import contextmanager
from itertools import count

import pytest
from websockets.sync.client import connect

PATIENCE_S = 60
# No name is looked up, so nothing can leave this machine. The rest keeps Firefox from trying.
PREFERENCES = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.safebrowsing.update.enabled": False,
    "browser.region.update.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
}


class Tab:
    def __init__(self, socket):
        self._socket, self._numbers = socket, count(1)
        self.errors = []
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded"])
        self._context = self._send("browsingContext.create", type="tab")["context"]

    def _send(self, method, **params):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(PATIENCE_S))).get("id") != number:
            if message["method"] == "log.entryAdded" and message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def go(self, url):
        self._send("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def evaluate(self, expression):
        """The expression's value, which must be a string, a number or a boolean."""
        answer = self._send(
            "script.evaluate", expression=expression, target={"context": self._context}, awaitPromise=True
        )
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return answer["result"].get("value")

    def text(self, selector):
        """Waits for the element."""
        deadline = time.monotonic() + PATIENCE_S
        while (text := self.evaluate(f"document.querySelector({json.dumps(selector)})?.innerText")) is None:
            assert time.monotonic() < deadline, f"{selector} did not appear; errors: {self.errors}"
            time.sleep(0.05)
        return text

    def type(self, keys):
        strokes = [{"type": move, "value": key} for key in keys for move in ("keyDown", "keyUp")]
        self._send(
            "input.performActions", context=self._context, actions=[{"type": "key", "id": "keys", "actions": strokes}]
        )


@contextmanager
def firefox_tab(profile):
    """A tab in a headless Firefox, with its profile in that empty folder. The test fails on a console error."""
    program = shutil.which("firefox-esr") or shutil.which("firefox") or pytest.skip("Firefox is not installed")
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [
        program,
        "--headless",
        "--no-remote",
        "--profile",
        profile,
        "--remote-debugging-port",
        "0",
        "about:blank",
    ]
    environment = os.environ | {"HOME": str(profile), "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"}
    log = profile / "output.log"
    with log.open("w") as output, subprocess.Popen(command, env=environment, stdout=output, stderr=output) as process:
        try:
            with connect(_address(log, process), proxy=None) as socket:
                tab = Tab(socket)
                yield tab
                assert tab.errors == []
        finally:
            process.terminate()


def _address(log, process):
    deadline = time.monotonic() + PATIENCE_S
    while not (found := re.search(r"listening on (ws://\S+)\n", log.read_text())):
        assert process.poll() is None and time.monotonic() < deadline, log.read_text()
        time.sleep(0.05)
    return f"{found[1]}/session"
