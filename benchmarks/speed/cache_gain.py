"""What a warm Redis gives a worker that has just started, on /v1/next.

    python -m benchmarks.speed.cache_gain MODEL.ngram HELD_OUT.txt

The contexts are the text's commonest words and pairs. Each is asked once for each k, so the
worker's own cache answers only where two contexts are the same to the model.
"""

import argparse
import itertools
from collections import Counter

from benchmarks.speed.http_client import Timings, time_requests
from benchmarks.speed.over_http import serving
from benchmarks.speed.workbench import read_lines
from tests.servers import run_redis, wait_until

KS = (10, 100, 1000, 5000)
CONTEXTS = 300
TURN = 30


def frequent_contexts(sentences, count):
    counts = Counter()
    for words in map(str.split, sentences):
        counts.update(words)
        counts.update(map(" ".join, itertools.pairwise(words)))
    return [context for context, _ in counts.most_common(count)]


def measure(model, sentences, ks=KS):
    """A row for each k: the mean milliseconds without Redis and with it, and their ratio."""
    contexts = frequent_contexts(sentences, CONTEXTS)
    payloads = {k: [{"context": text, "k": k, "bos": False} for text in contexts] for k in ks}
    with run_redis() as redis:
        with serving(model, "--redis-url", redis.url) as earlier:
            _await_redis(earlier)
            for k in ks:
                time_requests(earlier.port, "/v1/next", payloads[k], Timings())
        with serving(model) as plain, serving(model, "--redis-url", redis.url) as cached:
            _await_redis(cached)
            return [_compare(plain, cached, redis, k, payloads[k]) for k in ks]


def _compare(plain, cached, redis, k, payloads):
    redis.client.config_resetstat()
    without, with_redis = Timings(), Timings()
    for start in range(0, len(payloads), TURN):
        time_requests(plain.port, "/v1/next", payloads[start : start + TURN], without)
        time_requests(cached.port, "/v1/next", payloads[start : start + TURN], with_redis)
    if without.bodies != with_redis.bodies:
        raise SystemExit("A cached answer differs from the computed one.")
    return {
        "k": k,
        "redis_hits": redis.client.info("stats")["keyspace_hits"] / len(payloads),
        "without_redis_ms": 1000 * sum(without.seconds) / len(payloads),
        "warm_redis_ms": 1000 * sum(with_redis.seconds) / len(payloads),
        "gain": sum(without.seconds) / sum(with_redis.seconds),
    }


def _await_redis(server):
    wait_until(lambda: b"ngramd_redis_up 1" in server.get("/metrics").body)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model")
    parser.add_argument("text", help="held-out sentences, one a line")
    arguments = parser.parse_args()
    print("| k | Answered by Redis | No Redis, ms | Warm Redis, ms | Gain |")
    print("|---|---|---|---|---|")
    for row in measure(arguments.model, read_lines(arguments.text)):
        print(
            "| {k:,} | {redis_hits:.0%} | {without_redis_ms:.2f} | {warm_redis_ms:.2f} "
            "| {gain:.2f} |".format(**row)
        )


if __name__ == "__main__":
    main()
