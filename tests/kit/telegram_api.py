"""Telegram's Bot API on loopback, with the limits that Telegram documents."""

import json
import queue
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

TOKEN = "123456:only-for-this-test"
CHAT = {"id": 7, "type": "private"}


class Telegram(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.messages = []  # each as its text and entities
        self.topics = []  # of each message
        self.refused_links = []
        self.faults = []  # requests that broke a limit
        self.surprises = {}  # refusals, by the number of the request that gets one
        self._questions = queue.Queue()
        self._requests = self._updates = self._not_before = 0

    def ask(self, text, topic=None):
        self._updates += 1
        message = {"message_id": 0, "date": 1, "chat": CHAT, "text": text}
        if topic:
            message |= {"message_thread_id": topic, "is_topic_message": True}
        self._questions.put({"update_id": self._updates, "message": message})

    def call(self, method, form):
        if method == "getMe":
            return 200, {"id": 123456, "is_bot": True, "first_name": "Bot", "username": "a_bot"}
        if method == "getUpdates":
            with suppress(queue.Empty):
                return 200, [self._questions.get(timeout=0.2)]
            return 200, []
        return self._write(form) if method in ("sendMessage", "editMessageText") else (200, True)

    def _write(self, form):
        self._requests += 1
        number = int(form.get("message_id", len(self.messages) + 1))
        content = form.get("text", "").rstrip(), json.loads(form.get("entities", "[]"))
        if fault := self._fault(form, content, number):
            self.faults.append(fault)
            return 400, {"description": fault}
        if links := [each["url"] for each in content[1] if "url" in each and not _is_address(each["url"])]:
            self.refused_links += links
            return 400, {"description": f"Bad Request: entity URL '{links[0]}' is invalid: Wrong HTTP URL"}
        status, seconds = self.surprises.pop(self._requests, (200, 1))
        self._not_before = time.monotonic() + seconds
        if status != 200:
            return status, {
                "description": "No",
                "parameters": {"retry_after": seconds} if status == 429 else {},
            }
        if "message_id" not in form:
            self.topics.append(json.loads(form.get("message_thread_id", "null")))
        self.messages[number - 1 : number] = [content]
        return 200, {"message_id": number, "date": 1, "chat": CHAT, "text": content[0]}

    def _fault(self, form, content, number):
        text, entities = content
        size = len(form.get("text", "").encode("utf-16-le")) // 2
        faults = {
            "too soon": time.monotonic() < self._not_before,
            "empty": not text,
            "too long": size > 4096,
            "not modified": self.messages[number - 1 : number] == [content],
            "cannot be parsed": "parse_mode" in form,
            "bad entity": any(
                each["offset"] + each["length"] > size or each["length"] < 1 for each in entities
            ),
            "bad link": any("://" not in each.get("url", "://") for each in entities),
        }
        return next((name for name, is_so in faults.items() if is_so), None)


def _is_address(url):
    try:
        parts = urlsplit(url)
        return "." in (parts.hostname or "") and parts.port != 0
    except ValueError:
        return False


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers.get("content-length", 0))).decode()))
        token, _, method = self.path.removeprefix("/bot").partition("/")
        status, result = (
            self.server.call(method, form) if token == TOKEN else (401, {"description": "Unauthorized"})
        )
        body = (
            {"ok": True, "result": result} if status == 200 else {"ok": False, "error_code": status, **result}
        )
        with suppress(OSError):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def serving_telegram():
    with Telegram() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
