"""The invented texts that the web tests train on, and what the tests share."""

from prometheus_client.parser import text_string_to_metric_families

KEY = "open-sesame"
WITH_KEY = {"Authorization": f"Bearer {KEY}"}
JSON = {"Content-Type": "application/json"}
ORIGIN = "https://editor.example"

_OWLS = [
    "The owls hunt mice in the garden.",
    "They sold their house near the garden.",
    "We went there in the morning.",
    "Good morning, said the owls.",
    "We like the color of it.",
]
CORPORA = {
    "abc": (["a b", "a c", "b c"], {"order": 2, "tokenizer": "whitespace"}),
    "owls": (_OWLS * 30, {"order": 3, "language": "en"}),
    "swedish": (
        ["Räven sover på ön.", "Räven äter bär på ön.", "Älgen äter löv i Åre."],
        {"order": 3, "language": "sv"},
    ),
    "chinese": (
        ["我们 喜欢 喝 茶", "我们 喜欢 看 书", "他们 喜欢 喝 茶"],
        {"order": 3, "tokenizer": "whitespace"},
    ),
    "letters": (["ab ab", "ab ac"], {"order": 4, "tokenizer": "characters"}),
}

ARPA = """\\data\\
ngram 1=5
ngram 2=2

\\1-grams:
-1.0\t<unk>
-99\t<s>\t-0.3
-0.5\t</s>
-0.6\ta\t-0.2
-0.7\tb

\\2-grams:
-0.25\t<s> a
-0.125\ta b

\\end\\
"""


def ask(server, endpoint, **payload):
    """The JSON answer to a query that must succeed."""
    reply = server.post(f"/v1/{endpoint}", payload, WITH_KEY)
    assert reply.status == 200, reply.body
    return reply.json()


def refusal(reply, status):
    """The body of an error, whose shape is checked."""
    assert reply.status == status, reply.body
    assert reply.headers["Content-Type"] == "application/json"
    error = reply.json()
    assert error.keys() == {"code", "status", "message", "errors"}
    assert error["code"] == status
    return error


def metric(exposition, name, **labels):
    """The sum of the series that have these labels."""
    return sum(
        sample.value
        for family in text_string_to_metric_families(exposition.decode())
        for sample in family.samples
        if sample.name == f"ngramd_{name}" and labels.items() <= sample.labels.items()
    )
