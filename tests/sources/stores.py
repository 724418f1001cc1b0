"""Builds OpenCode databases and git repositories for tests."""

import json
import sqlite3
import subprocess

from agentscope_site.archive.runs import collect_runs
from agentscope_site.settings import Settings

SCHEMA = """
CREATE TABLE session (id TEXT PRIMARY KEY, parent_id, directory, title, version, time_created, time_updated);
CREATE TABLE message (id TEXT PRIMARY KEY, session_id, time_created, time_updated, data);
CREATE TABLE part (id TEXT PRIMARY KEY, message_id, session_id, time_updated, data);
CREATE TABLE session_message (id TEXT PRIMARY KEY, session_id, type, time_created, time_updated, data);
CREATE TABLE credential (value);
INSERT INTO credential VALUES ('never-shown');
"""


def open_database(path, journal="wal"):
    path.parent.mkdir(parents=True, exist_ok=True)
    connection = sqlite3.connect(path, isolation_level=None)
    connection.executescript(f"PRAGMA journal_mode={journal}; PRAGMA synchronous=off; {SCHEMA}")
    return connection


def insert(connection, export):
    """Stores an exported session as OpenCode does, with its ids moved to columns."""

    def data(value):
        return json.dumps({key: item for key, item in value.items() if key != "id"})

    info, at = export["info"], export["info"]["time"]["created"]
    session = [info["id"], info.get("parentID"), info["directory"], info["title"], info["version"], at, at]
    connection.execute("INSERT INTO session VALUES (?, ?, ?, ?, ?, ?, ?)", session)
    for message in export["messages"]:
        key, at = message["info"]["id"], message["info"]["time"]["created"]
        connection.execute(
            "INSERT INTO message VALUES (?, ?, ?, ?, ?)", [key, info["id"], at, at, data(message["info"])]
        )
        for part in message["parts"]:
            connection.execute("INSERT INTO part VALUES (?, ?, ?, ?, ?)", [part["id"], key, info["id"], at, data(part)])


def git(folder, *arguments, stdin=b""):
    return subprocess.run(["git", "-C", folder, *arguments], input=stdin, check=True, capture_output=True).stdout


def commit(folder, ref, files, at=1):
    """Points `ref` at a commit that holds just `files`, in a repository that is made if need be."""
    folder.mkdir(exist_ok=True)
    git(folder, "init", "-q")
    stream = f"commit {ref}\ncommitter Dev <dev@shop.invalid> {at} +0000\ndata 0\n".encode()
    for path, data in files.items():
        stream += f"M 100644 inline {path}\ndata {len(data)}\n".encode() + data + b"\n"
    git(folder, "fast-import", "--quiet", "--force", stdin=stream)


def runs_and_problems(*places):
    found = collect_runs(places, Settings())
    return list(found), [problem.message for problem in found.problems]


def state_of(folder):
    return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in folder.rglob("*")}
