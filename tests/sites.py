"""Builds and serves real sites for tests."""

import base64
import gzip
import re
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from bs4 import BeautifulSoup
from click.testing import CliRunner

from agentscope_site.cli.main import main


def run_cli(*arguments, **options):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False, **options)


def build_site(traces, folder, *flags):
    """Builds `traces` into `folder/site`, with a cache of its own, and returns that path."""
    result = run_cli("build", traces, "-o", folder / "site", "--cache-dir", folder / "cache", *flags)
    assert result.exit_code == 0, result.output
    return folder / "site"


def contents(folder):
    """The bytes of every file in `folder`, by relative path. Hidden ones are not part of a site."""
    files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    return {name: path.read_bytes() for name, path in files.items() if not name.startswith(".")}


def readable_text(folder):
    """All that can be read in a site, with its compressed data unpacked."""
    text = "\n".join(data.decode(errors="replace") for data in contents(folder).values())
    packed = re.findall(r"H4sIAAAAAAA[A-Za-z0-9+/=]+", text)
    return "\n".join([text, *(gzip.decompress(base64.b64decode(data)).decode() for data in packed)])


def soup(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


class Server(ThreadingHTTPServer):
    request_queue_size = 128  # a browser opens more connections at once than the default holds


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def serving(site):
    """Serves `site` on loopback under a sub-path, and yields its address."""
    server = Server(("127.0.0.1", 0), partial(QuietHandler, directory=site.parent))
    threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}/{site.name}/"
    finally:
        server.shutdown()
        server.server_close()


def reload_with_early_input(page, selector, value):
    """Fills a field once the page is parsed, which is before its deferred scripts run."""
    fill = f"document.querySelector({selector!r}).value = {value!r}"
    page.add_init_script(f"document.addEventListener('readystatechange', () => {fill}, {{ once: true }})")
    page.reload()
