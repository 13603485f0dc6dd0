"""Real servers on loopback, for the proxy's tests and benchmark."""

import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from types import SimpleNamespace
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from aiohttp import web


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def call(url, body=None, headers=None, method=None):
    data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    try:
        response = urlopen(
            Request(url, data, {"Content-Type": "application/json"} | (headers or {}), method=method), timeout=60
        )
    except HTTPError as error:
        response = error
    with response:
        content = response.read()
    is_json = response.headers.get_content_type() == "application/json"
    return SimpleNamespace(
        status=response.status,
        headers=response.headers,
        content=content,
        text=content.decode(errors="replace"),
        json=json.loads(content) if is_json else None,
    )


class Upstream:
    """Serves `handler`, an aiohttp handler that can be swapped at any time."""

    def __init__(self, handler):
        self.handler = handler
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self.start()

    def start(self):
        async def start():
            self._runner = web.ServerRunner(web.Server(lambda request: self.handler(request)), shutdown_timeout=0.1)
            await self._runner.setup()
            await web.TCPSite(self._runner, "127.0.0.1", self.port, backlog=2048).start()

        asyncio.run_coroutine_threadsafe(start(), self._loop).result()

    def stop(self):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()


class Redis:
    def __init__(self, folder):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self._folder = folder
        self.start()

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, cwd=self._folder, stdout=subprocess.DEVNULL)
        wait_until(lambda: is_listening(self.port))

    def stop(self):
        self.process.kill()
        self.process.wait()


@contextmanager
def frozen(process):
    process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        process.send_signal(signal.SIGCONT)


def texts(response):
    return [reply["text"] for reply in response.json]


class Proxy:
    """A running `tachy serve`, whose own start-up requests are over and so cannot land in a test."""

    def __init__(self, *arguments, port=None, **environment):
        self.port = port or free_port()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self.url = f"http://127.0.0.1:{self.port}"
        command = [sys.executable, "-m", "tachy", "serve", "--port", str(self.port), *map(str, arguments)]
        self.process = subprocess.Popen(command, stdout=self._log, stderr=self._log, env=os.environ | environment)
        workers = int(command[command.index("--workers") + 1]) if "--workers" in command else 1

        def is_ready():
            return self.log.count("start-up checks are done") == workers and is_listening(self.port)

        wait_until(lambda: is_ready() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(30)
        assert "Traceback" not in self.log, self.log

    @property
    def log(self):
        return os.pread(self._log.fileno(), 1 << 20, 0).decode()

    def __call__(self, path, *arguments, **options):
        return call(self.url + path, *arguments, **options)

    def say(self, sender, message, query="", headers=None, **fields):
        return self(f"/webhooks/rest/webhook{query}", {"sender": sender, "message": message, **fields}, headers)

    def metric(self, name):
        lines = self("/metrics").text.splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(f"tachy_{name}"))
