"""Many senders who write at the same moment."""

import asyncio
import resource
from collections import Counter

import aiohttp


async def crowd(url, senders):
    """Counts the outcomes: `ok` for a sender who got both of their own replies, or else the status."""
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 65_536), most_files))

    async def say(session, name):
        body = {"sender": name, "message": "bật đèn rồi tắt quạt"}
        async with session.post(f"{url}/webhooks/rest/webhook", json=body) as response:
            replies = await response.json()
        is_right = response.status == 200 and [reply["recipient_id"] for reply in replies] == [name, name]
        return "ok" if is_right else response.status

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        return Counter(await asyncio.gather(*(say(session, f"crowd{number}") for number in range(senders))))
