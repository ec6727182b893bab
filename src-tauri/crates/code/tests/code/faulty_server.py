"""A language server that goes wrong in the way that its argument names."""

import json
import os
import sys
import time

fault = sys.argv[1]


def send(body):
    sys.stdout.buffer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    sys.stdout.flush()


while header := sys.stdin.buffer.readline():
    sys.stdin.buffer.readline()
    message = json.loads(sys.stdin.buffer.read(int(header.split(b":")[1])))
    if "id" not in message:
        continue
    if message["method"] == "initialize":
        send(json.dumps({"id": message["id"], "result": {"capabilities": {}}}).encode())
        if fault == "deaf":
            time.sleep(600)
    elif fault == "crash":
        sys.exit("out of memory")
    elif fault == "banner":
        print("Welcome!", flush=True)
    elif fault == "not-json":
        send(b"<html>")
    elif fault == "huge":
        print("Content-Length: 99999999999\r\n\r", flush=True)
    elif fault == "chatter":
        while True:
            send(b'{"method": "window/logMessage", "params": {}}')
            time.sleep(0.01)
    elif fault == "refuse":
        send(json.dumps({"id": message["id"], "error": {"code": -32601, "message": str(os.getpid())}}).encode())
