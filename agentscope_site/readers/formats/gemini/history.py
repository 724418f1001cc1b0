"""Every message of a chat, from a log that keeps rewriting it.

On a start, a resume, a compaction and when it masks old output, Gemini CLI sets its messages to what the model will
see next. That drops earlier work, and can repeat the rest under new ids. So here a rewrite only ever adds.
Newer versions log the new messages one by one, and then a patch that names those to drop.
"""

from dataclasses import dataclass, field

from agentscope_site.readers.fields import Json, content_text, items, mapping, objects, text
from agentscope_site.readers.trace import Trace

# What follows is the content of the files that the prompt names with "@".
_ATTACHED = "--- Content from referenced files ---"


@dataclass
class Message:
    row: Json
    rewound: bool = False
    copies: list[str] = field(default_factory=list)  # the ids under which rewrites repeat it

    @property
    def id(self) -> str:
        return text(self.row.get("id"))

    @property
    def words(self) -> str:
        return _words(self.row.get("displayContent") or self.row.get("content"))

    @property
    def is_response(self) -> bool:
        """The model gave it. Copies and made-up turns have none of these."""
        return any(self.row.get(key) for key in ("model", "tokens", "toolCalls"))

    @property
    def gist(self) -> tuple[str, str]:
        return text(self.row.get("type")), _words(self.row.get("content"))


class History:
    def __init__(self, trace: Trace) -> None:
        self.header: Json = {}
        self.messages: list[Message] = []
        self._by_id: dict[str, Message] = {}
        self._removed: set[str] = set()
        for row in trace.records():
            update = row["$set"] if isinstance(row.get("$set"), dict) else row if "sessionId" in row else None
            if update is not None:
                self.header |= update
                self._rewrite(objects(update.get("messages")))
            elif "$patch" in row:
                self._remove(items(mapping(row["$patch"]).get("removeIds")))
            elif "$rewindTo" in row:
                self._rewind(text(row["$rewindTo"]))
            elif known := self._by_id.get(text(row.get("id"))):
                known.row = row if known.id == row["id"] else known.row
            else:
                self._append(Message(row))

    def _append(self, message: Message) -> None:
        self.messages.append(message)
        if message.id:
            self._by_id[message.id] = message

    def _remove(self, message_ids: list[object]) -> None:
        if message_ids:
            self._removed.update(map(text, message_ids))
            self._rewrite([message.row for message in self.messages if message.id not in self._removed])

    def _rewrite(self, rows: list[Json]) -> None:
        if not rows:
            return
        kept_ids = {text(row.get("id")) for row in rows}
        # Copies can also be logged one by one, just before the rewrite that holds them.
        unanswered = self._take_unanswered()
        dropped = {message.gist: message for message in self.messages if message.id not in kept_ids}
        continues = bool(self.messages)
        for message in unanswered:
            original = dropped.get(message.gist) if message.id in kept_ids else None
            self._keep(message, original or self._summary_thanked_by(message))
        for message in (Message(row) for row in rows if text(row.get("id")) not in self._by_id):
            original = None if message.is_response else dropped.get(message.gist)
            # A made-up answer, such as the thanks for a summary.
            if original is None and continues and message.gist[0] == "gemini" and not message.is_response:
                original = self.messages[-1]
            self._keep(message, original)

    def _summary_thanked_by(self, message: Message) -> Message | None:
        follows_summary = bool(self.messages) and "<state_snapshot>" in self.messages[-1].words
        return self.messages[-1] if follows_summary and message.row.get("type") == "gemini" else None

    def _take_unanswered(self) -> list[Message]:
        start = len(self.messages)
        while start and not self.messages[start - 1].is_response:
            start -= 1
        unanswered, self.messages = self.messages[start:], self.messages[:start]
        return unanswered

    def _keep(self, message: Message, original: Message | None) -> None:
        if original is None:
            self._append(message)
        elif message.id:
            self._by_id[message.id] = original
            if message.words:
                original.copies.append(message.id)

    def _rewind(self, message_id: str) -> None:
        if target := self._by_id.get(message_id):
            for message in reversed(self.messages):
                message.rewound = True
                if message is target:
                    break


def _words(content: object) -> str:
    spoken = [part for part in items(content) if mapping(part).get("thought") is not True]
    return content_text(spoken if isinstance(content, list) else content).partition(_ATTACHED)[0].strip()
