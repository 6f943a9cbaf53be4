"""Both layers of the cache, against a real Redis in every state."""

import pytest

from ngramd.web import redis_layer
from ngramd.web.cache import Cache, MemoryLayer
from ngramd.web.metrics import Metrics
from tests.servers import run_ngramd, run_redis, wait_until
from tests.web.corpora import ask, metric


@pytest.fixture
def redis():
    with run_redis() as running:
        yield running


@pytest.fixture
def metrics(tmp_path):
    return Metrics(tmp_path)


@pytest.fixture
def shared(redis, metrics, monkeypatch):
    """A cache with no room of its own, so that each fetch goes to Redis."""
    monkeypatch.setattr(redis_layer, "RETRY_SECONDS", 0.5)
    monkeypatch.setattr(redis_layer, "TIMEOUT_SECONDS", 0.3)  # a busy machine is no outage
    cache = Cache(0, redis.url, metrics)
    cache.start()
    wait_until(lambda: is_cached(cache, "key"))
    yield cache
    cache.stop()


def is_cached(cache, key):
    """Fetches a key, checks its value, and says whether that was spared the computing."""
    computed = []
    assert cache.fetch(key, lambda: computed.append(key) or key.encode()) == key.encode()
    return not computed


def test_memory_drops_the_least_recently_used():
    memory = MemoryLayer(3000)
    memory.put("a", bytes(1000))
    memory.put("b", bytes(1000))
    memory.get("a")
    memory.put("c", bytes(1000))
    assert [memory.get(key) is not None for key in "abc"] == [True, False, True]


@pytest.mark.parametrize("junk", ["text", "truncated", "flipped", "moved", "list", "huge"])
def test_junk_is_a_miss_and_is_replaced(shared, redis, junk):
    (name,) = redis.client.keys()
    entry = redis.client.getdel(name)
    is_cached(shared, "other")
    (other,) = redis.client.keys()
    values = {
        "text": b"junk",
        "truncated": entry[:-1],
        "flipped": entry[:-1] + b"?",
        "moved": redis.client.get(other),
        "huge": bytes(5_000_000),
    }
    if junk == "list":
        redis.client.rpush(name, entry)
    else:
        redis.client.set(name, values[junk])
    assert [is_cached(shared, "key"), is_cached(shared, "key")] == [False, True]


def test_a_full_redis_still_serves_what_it_has(shared, redis):
    redis.client.config_set("maxmemory", 1)
    assert [is_cached(shared, key) for key in ("new", "new", "key")] == [False, False, True]
    redis.client.config_set("maxmemory", 0)
    assert [is_cached(shared, "new"), is_cached(shared, "new")] == [False, True]


@pytest.mark.parametrize(("fail", "mend"), [("freeze", "thaw"), ("kill", "start")])
def test_an_outage_is_passed_by_and_ends_by_itself(shared, redis, metrics, fail, mend):
    getattr(redis, fail)()
    assert not any(is_cached(shared, f"key {number}") for number in range(100))
    # One failure of a fetch, and on a slow machine a few of the thread that reconnects.
    assert 1 <= metric(metrics.render(), "redis_errors_total", kind="unreachable") < 10
    assert metric(metrics.render(), "redis_up") == 0
    getattr(redis, mend)()
    wait_until(lambda: is_cached(shared, "key"))
    assert metric(metrics.render(), "redis_up") == 1


def test_a_cold_worker_gets_a_warm_answer(models, cache, server):
    request = {"model": "owls", "context": "zebrafish the", "prefix": "gar"}

    def lookups(layer):
        return metric(cached.get("/metrics").body, "cache_lookups_total", layer=layer, result="hit")

    with run_redis() as redis:
        rights = {"keys": "ngramd:*", "commands": ["+@read", "+@write"]}
        redis.client.acl_setuser("ngramd", True, passwords="+hush", **rights)
        url = redis.url.replace("//", "//ngramd:hush@")
        with run_ngramd("--redis-url", url, models=models, env=cache) as cached:
            wait_until(lambda: "redis connected" in cached.log())
            expected = ask(server, "next", **request)
            assert ask(cached, "next", **request) == ask(cached, "next", **request) == expected
            assert (lookups("memory"), lookups("redis")) == (1, 0)
            cached.workers()[0].kill()
            wait_until(lambda: cached.log().count("redis connected") == 2)
            assert ask(cached, "next", **request) == expected
            assert (lookups("memory"), lookups("redis")) == (1, 1)
            assert ask(cached, "next", **request, smoothing="mle")["words"] != expected["words"]
            assert "hush" not in cached.log()
        for name in redis.client.scan_iter():
            assert b"zebrafish" not in name + redis.client.get(name)
            assert redis.client.ttl(name) > 0
