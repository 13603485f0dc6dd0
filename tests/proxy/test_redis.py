"""Two replicas that share a real Redis."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import redis as redis_client
from crowd import crowd
from servers import Proxy, frozen, texts, wait_until

TWO = "bật đèn rồi tắt quạt"


@pytest.fixture(scope="module")
def options(upstream, redis, config_file):
    config = config_file("[serve]\ncontext_turns = 1\n[upstream]\ntimeout = 120")
    return ["--upstream", upstream.url, "--config", config, "--redis", redis.url]


@pytest.fixture(scope="module")
def one(options):
    with Proxy(*options) as running:
        yield running


@pytest.fixture(scope="module")
def two(options):
    with Proxy(*options, "--workers", 2) as running:
        yield running


@pytest.fixture
def store(redis):
    with redis_client.Redis.from_url(redis.url) as client:
        yield client


def in_line(store):
    return sum(store.llen(key) for key in store.scan_iter("tachy:*:line"))


def test_sessions_and_ids_are_shared_and_expire(one, two, bot, store):
    for replica in (two, one):
        assert texts(replica.say("an", "tìm khách sạn ở Vinh", message_id="1")) == ["tìm khách sạn ở Vinh"]
    assert texts(one.say("an", "ở đó có mưa không")) == ["ở Vinh có mưa không"]
    assert len(bot.sent("message")) == 2
    wait_until(lambda: in_line(store) == 0)
    assert [store.ttl(key) > 0 for key in store.scan_iter()] == [True, True]


def test_one_senders_messages_keep_their_order(one, two, bot, store):
    bot.hold_on = "số 0"
    with ThreadPoolExecutor(8) as pool:
        for number in range(8):
            pool.submit([one, two][number % 2].say, "binh", f"bật đèn số {number} rồi tắt quạt số {number}")
            wait_until(lambda arrived=number + 1: in_line(store) == arrived)
        bot.hold_on = None
    assert "".join(text[-1] for text in bot.sent("message")) == "0011223344556677"


def test_a_thousand_senders_at_once(one, bot):
    bot.delay = 0.2
    assert asyncio.run(crowd(one.url, 1000)) == {"ok": 1000}


def test_every_workers_metrics_are_shown(two, bot):
    before = two.metric("messages_total")
    for _ in range(4):
        two.say("chi", "bật đèn")
    assert two.metric("messages_total") == before + 4
    assert len(re.findall(r'^process_resident_memory_bytes\{pid="\d+"\} ', two("/metrics").text, re.MULTILINE)) == 2


def test_a_freeze_leaves_nobody_waiting(one, bot, redis, store):
    with frozen(redis.process):
        assert texts(one.say("dung", TWO)) == [TWO]
        assert (one("/health").status, one("/health/live").status) == (503, 200)
    wait_until(lambda: one("/health").status == 200)
    assert in_line(store) == 0
    assert len(one.say("dung", TWO).json) == 2


def test_a_dead_replica_loses_its_place_but_a_long_turn_keeps_it(options, one, two, bot, store):
    bot.hold_on = "đèn"
    with Proxy(*options) as doomed, ThreadPoolExecutor() as pool:
        pool.submit(one.say, "patient", "bật đèn")
        wait_until(lambda: len(bot.sent("message")) == 1)
        behind = pool.submit(two.say, "patient", "tắt quạt")
        pool.submit(doomed.say, "orphan", "bật đèn", message_id="1")
        wait_until(lambda: len(bot.sent("message")) == 2)
        doomed.process.kill()
        assert one.say("orphan", "bật đèn", message_id="1").json == []
        assert not behind.done()
        bot.hold_on = None
    assert bot.sent("message") == ["bật đèn", "bật đèn", "tắt quạt"]


def test_without_redis_messages_go_untouched_and_health_says_so(one, bot, redis):
    redis.stop()
    assert (one("/health").status, texts(one.say("em", TWO))) == (503, [TWO])
    redis.start()
    assert (one("/health").status, len(one.say("em", TWO).json)) == (200, 2)
