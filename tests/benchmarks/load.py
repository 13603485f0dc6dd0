"""The proxy on loopback, before a fast stub: added time, a crowd through Redis, and a long run over a restart.

With `--latency`, only the first is measured.
"""

import asyncio
import multiprocessing
import os
import re
import statistics
import sys
import tempfile
import time
from collections import Counter
from itertools import count, cycle, islice
from pathlib import Path

import aiohttp
import uvloop
from aiohttp import web
from common import messages, table
from crowd import crowd
from servers import Proxy, Redis, free_port, is_listening, wait_until

from tachy import Pipeline
from tachy_models.words import unaccent

PARSE = "/model/parse"
WEBHOOK = "/webhooks/rest/webhook"
TIMED = 1000  # messages of each kind
WARM_UP = 100
SORTED = 8000  # written messages, which hold enough of each kind
CROWD = 1000
REQUESTS = 100_000
CONNECTIONS = 64
numbers = count()


async def answer(request):
    if request.method == "GET":
        return web.json_response({"sender_id": request.path.split("/")[2], "active_loop": {}})
    body = await request.json()
    if "sender" in body:
        return web.json_response([{"recipient_id": body["sender"], "text": "ok"}])
    intent = {"name": body.get("message_id"), "confidence": 1}
    return web.json_response({"text": body["text"], "intent": intent, "entities": []})


def run_stub(port):
    app = web.Application()
    app.router.add_route("*", "/{path:.*}", answer)
    loop = uvloop.new_event_loop()
    web.run_app(app, host="127.0.0.1", port=port, print=None, access_log=None, loop=loop)


def start_stub(port):
    process = multiprocessing.get_context("spawn").Process(target=run_stub, args=[port], daemon=True)
    process.start()
    wait_until(lambda: is_listening(port))
    return process


def texts_by_kind():
    """Each written message, with and without diacritics, by what tachy does to it."""
    written = [row["text"] for row in messages()[:SORTED]]
    kinds = {"needs no change": [], "corrected": [], "split": []}
    for result in Pipeline.load(until="rewrite").pipe(written + [unaccent(text) for text in written]):
        queries = [query.text for query in result.queries]
        if len(queries) > 1:
            kinds["split"].append(result.text)
        elif queries == [result.text]:
            kinds["needs no change"].append(result.text)
        else:
            kinds["corrected"].append(result.text)
    return kinds


async def send(session, url, text):
    """`ok` if the reply is this sender's own; else `mixed`, or the status."""
    name = f"sender{next(numbers)}"
    body = {"sender": name, "message": text} if WEBHOOK in url else {"text": text, "message_id": name}
    async with session.post(url, json=body) as response:
        reply = await response.json()
    if response.status != 200:
        return response.status
    names = {said["recipient_id"] for said in reply} if WEBHOOK in url else {reply["intent"]["name"]}
    return "ok" if names == {name} else "mixed"


async def added_milliseconds(direct, behind, texts):
    """At p50 and p99. Each text goes both ways in turn, so that both meet the same noise."""
    times = {direct: [], behind: []}
    async with aiohttp.ClientSession() as session:
        for text in texts:
            for url, taken in times.items():
                started = time.perf_counter()
                assert await send(session, url, text) == "ok"
                taken.append(1000 * (time.perf_counter() - started))
    alone, with_tachy = [statistics.quantiles(taken[WARM_UP:], n=100) for taken in times.values()]
    return with_tachy[49] - alone[49], with_tachy[98] - alone[98]


def cpu_milliseconds(process):
    """Unlike the clock, this means much the same on a busy machine."""
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    user_ticks, system_ticks = fields[11:13]
    return 1000 * (int(user_ticks) + int(system_ticks)) / os.sysconf("SC_CLK_TCK")


def latency_rows(direct, proxy, kinds):
    for route in (PARSE, WEBHOOK):
        for kind, texts in kinds.items():
            # Each route gets texts of its own, so that none flatters a cache.
            share = texts[::2] if route == PARSE else texts[1::2]
            share = share[: WARM_UP + TIMED]
            before = cpu_milliseconds(proxy.process)
            added = uvloop.run(added_milliseconds(direct + route, proxy.url + route, share))
            yield route, kind, *added, (cpu_milliseconds(proxy.process) - before) / len(share)


def crowd_row(direct):
    with tempfile.TemporaryDirectory() as folder:
        redis = Redis(folder)
        try:
            with Proxy("--upstream", direct, "--redis", redis.url) as proxy:
                started = time.perf_counter()
                outcomes = uvloop.run(crowd(proxy.url, CROWD))
                return CROWD, time.perf_counter() - started, dict(outcomes)
        finally:
            redis.stop()


async def flood(url, total, texts):
    """Requests a second, and their outcomes."""
    numbered = (f"{text} {number}" for number, text in enumerate(islice(cycle(texts), total)))
    outcomes = Counter()

    async def connection():
        async with aiohttp.ClientSession() as session:
            for text in numbered:
                outcome = await send(session, url, text)
                outcomes[outcome] += 1

    started = time.perf_counter()
    await asyncio.gather(*(connection() for _ in range(CONNECTIONS)))
    return total / (time.perf_counter() - started), dict(outcomes)


def flood_rows(proxy, texts):
    share = REQUESTS // 4
    for route in (PARSE, WEBHOOK):
        speed, outcomes = uvloop.run(flood(proxy.url + route, share, texts))
        status = Path(f"/proc/{proxy.process.pid}/status").read_text()
        kilobytes = int(re.search(r"VmRSS:\s*(\d+)", status)[1])
        yield route, f"{share:,}", speed, outcomes, kilobytes // 1024


def long_run_rows(proxy, stub, port):
    """One message in three has no diacritics."""
    texts = [row["text"] if number % 3 else unaccent(row["text"]) for number, row in enumerate(messages())]
    yield from flood_rows(proxy, texts)
    stub.kill()
    stub.join()
    few = 10 * CONNECTIONS
    yield "upstream killed", few, *uvloop.run(flood(proxy.url + PARSE, few, texts)), "-"
    start_stub(port)
    yield from flood_rows(proxy, texts)


def main():
    port = free_port()
    direct = f"http://127.0.0.1:{port}"
    stub = start_stub(port)
    kinds = texts_by_kind()
    with Proxy("--upstream", direct) as proxy:
        table(
            ["route", "message", "added ms, p50", "added ms, p99", "CPU ms, mean"], latency_rows(direct, proxy, kinds)
        )
        if "--latency" in sys.argv:
            return
        table(["senders at once, through Redis", "seconds", "outcomes"], [crowd_row(direct)])
        table(["route", "requests", "a second", "outcomes", "MB after"], long_run_rows(proxy, stub, port))


if __name__ == "__main__":
    main()
