"""The proxy on loopback, in front of a fast stub: added latency, and a long run that survives a restart."""

import asyncio
import multiprocessing
import re
import statistics
import time
from collections import Counter
from itertools import count
from pathlib import Path

import aiohttp
import uvloop
from aiohttp import web
from common import messages, table
from servers import Proxy, free_port, is_listening, wait_until

from tachy_models.words import unaccent

REQUESTS, CONNECTIONS, WEBHOOK = 100_000, 64, "/webhooks/rest/webhook"


def stub(port):
    async def handler(request):
        if request.method == "GET":
            return web.json_response({"sender_id": request.path.split("/")[2], "active_loop": {}})
        body = await request.json()
        parsed = {"text": body.get("text"), "intent": {"name": body.get("message_id"), "confidence": 1}, "entities": []}
        return web.json_response([{"recipient_id": body["sender"], "text": "ok"}] if "sender" in body else parsed)

    (app := web.Application()).router.add_route("*", "/{path:.*}", handler)
    web.run_app(app, host="127.0.0.1", port=port, print=None, access_log=None, loop=uvloop.new_event_loop())


def start_stub(port):
    (process := multiprocessing.get_context("spawn").Process(target=stub, args=[port], daemon=True)).start()
    wait_until(lambda: is_listening(port))
    return process


async def send(session, url, number):
    """One message in three has no diacritics, and over half hold several requests."""
    text, name = f"{TEXTS[number % len(TEXTS)]} {number}", f"sender{number}"
    text = text if number % 3 else unaccent(text)
    body = {"sender": name, "message": text} if WEBHOOK in url else {"text": text, "message_id": name}
    async with session.post(url, json=body) as response:
        reply = await response.json()
    if response.status != 200:
        return response.status
    return (
        "ok"
        if ({one["recipient_id"] for one in reply} if WEBHOOK in url else {reply["intent"]["name"]}) == {name}
        else "mixed"
    )


async def latencies(url, numbers):
    async with aiohttp.ClientSession() as session:
        times = []
        for number in numbers:
            started = time.perf_counter()
            assert await send(session, url, number) == "ok"
            times.append(1000 * (time.perf_counter() - started))
    return statistics.quantiles(times[200:], n=100)


async def flood(url, total, numbers):
    async def connection(share):
        async with aiohttp.ClientSession() as session:
            return [await send(session, url, next(numbers)) for _ in range(share)]

    started = time.perf_counter()
    shares = await asyncio.gather(*(connection(len(range(at, total, CONNECTIONS))) for at in range(CONNECTIONS)))
    return total / (time.perf_counter() - started), dict(Counter(outcome for share in shares for outcome in share))


def main():
    port, numbers, routes = free_port(), count(), ["/model/parse", WEBHOOK]
    upstream, direct = start_stub(port), f"http://127.0.0.1:{port}"

    def added(route):
        alone, behind = (
            uvloop.run(latencies(base + route, [next(numbers) for _ in range(2200)])) for base in (direct, proxy.url)
        )
        return route, behind[49] - alone[49], behind[98] - alone[98]

    def phases():
        nonlocal upstream
        for phase, route in enumerate(routes * 2):
            if phase == 2:
                upstream.kill()
                upstream.join()
                yield "upstream killed", 640, *uvloop.run(flood(proxy.url + route, 640, numbers)), "-"
                upstream = start_stub(port)
            outcome = uvloop.run(flood(proxy.url + route, REQUESTS // 4, numbers))
            memory = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{proxy.process.pid}/status").read_text())
            yield route, f"{REQUESTS // 4:,}", *outcome, int(memory[1]) >> 10

    with Proxy("--upstream", direct) as proxy:
        table(["route", "added ms, p50", "added ms, p99"], map(added, routes))
        table(["route", "requests", "a second", "outcomes", "MB after"], phases())


if __name__ == "__main__":
    TEXTS = [row["text"] for row in messages()]
    main()
