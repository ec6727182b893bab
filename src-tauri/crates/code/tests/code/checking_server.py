"""A language server that objects to each line with `bad` in it, and says so in the way that its argument names."""

import json
import sys

way = sys.argv[1]
texts: dict[str, str] = {}


def send(message: dict) -> None:
    body = json.dumps(message).encode()
    sys.stdout.buffer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    sys.stdout.flush()


def diagnostics(uri: str) -> list[dict]:
    bad = [({"line": n, "character": 0}, line) for n, line in enumerate(texts[uri].split("\n")) if "bad" in line]
    return [{"range": {"start": at, "end": at}, "message": line} for at, line in bad]


def publish(uri: str, found: list[dict], version: int | None = None) -> None:
    send({"method": "textDocument/publishDiagnostics", "params": {"uri": uri, "diagnostics": found, "version": version}})


while header := sys.stdin.buffer.readline():
    sys.stdin.buffer.readline()
    message = json.loads(sys.stdin.buffer.read(int(header.split(b":")[1])))
    method, document = message["method"], message["params"].get("textDocument")
    if method == "initialize":
        capabilities = {"diagnosticProvider": {}} if way in ("pull", "mute") else {}
        send({"id": message["id"], "result": {"capabilities": capabilities}})
    elif method == "textDocument/didOpen":
        texts[document["uri"]] = document["text"]
        if way == "push":
            publish(document["uri"], diagnostics(document["uri"]), document["version"])
    elif method == "textDocument/didClose" and way == "push":
        publish(document["uri"], [])
    elif method == "textDocument/diagnostic":
        if way == "pull":
            send({"id": message["id"], "result": {"kind": "full", "items": diagnostics(document["uri"])}})
    elif "id" in message:
        send({"id": message["id"], "result": None})
