"""A fake OpenAI-compatible server on loopback, which answers or fails to order."""

import json
import math
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(text="Yes", likeliest=None, **choice):
    if likeliest:
        listed = [{"token": token, "logprob": math.log(p)} for token, p in likeliest.items()]
        choice["logprobs"] = {"content": [{"token": text.split()[0], "top_logprobs": listed}]}
    choices = [{"message": {"content": text}, "finish_reason": "stop", **choice}]
    return {"choices": choices, "usage": {"prompt_tokens": 10, "completion_tokens": 1}}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.request_json = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.prompt, self.at = self.request_json["messages"][0]["content"], time.monotonic()
        self.server.requests.append(self)
        with suppress(OSError):
            (self.server.script.pop(0) if self.server.script else self.server.usual)(self)

    def send(self, body, status=200, headers=None, cut=False):
        data = json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data[: len(data) // 2] if cut else data)

    def log_message(self, *_):
        pass


class _KeepingAlive(_Handler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True


@contextmanager
def fake_server(keep_alive=False):
    """Each request goes to the next function of its `script`, and after those to `usual`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _KeepingAlive if keep_alive else _Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.socket.listen(256)
        server.requests, server.script = [], []
        server.usual = lambda request: request.send(completion("Yes", {"Yes": 0.6, "No": 0.2}))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
