import io
import json
import math
import os
import signal
import subprocess
from pathlib import Path

import psutil
import pytest

import ngramd as library
from tests.processes import NGRAMD, heed_ctrl_c
from tests.text.saving import as_parquet

A_B, Z = -1.2379861, -1.9156792  # log10 of the sentences `a b` and `z` in abc.ngram
RECORDS = '{"text": "a b"}\n{"text": "z"}\n{"text": "a b\\nz"}\n{"text": " "}\n'
PERPLEXITIES = [10 ** (-A_B / 3), 10 ** (-Z / 2), 10 ** (-(A_B + Z) / 5), None]


def column(result, name):
    return [json.loads(line)[name] for line in result.stdout.splitlines()]


def test_records_get_their_perplexity_and_may_be_kept_by_it(ngramd):
    result = ngramd("filter", "abc.ngram", "--field", "text", stdin=RECORDS)
    assert column(result, "perplexity") == pytest.approx(PERPLEXITIES)
    result = ngramd("filter", "abc.ngram", "--max-perplexity", "5", stdin=RECORDS)
    assert column(result, "text") == ["a b", "a b\nz"]
    assert result.stderr == "Kept 2 of 4 records.\n"


def test_a_record_keeps_its_bytes_and_a_second_run_replaces_the_figure(ngramd):
    start = '{"id": 123456789012345678901234, "x" :1.50, "p": {"t": "a", "perplexity": "%s\\u00f6"}'
    arguments = "filter", "abc.ngram", "--field", "p.t", "--smoothing", "mle"
    once = ngramd(*arguments, stdin=f"\ufeff{start}}} \r\n").stdout
    assert once == start + ',"perplexity":null}\n'
    twice = ngramd(*arguments, "--order", "1", stdin=once).stdout
    assert twice.count("perplexity") == 2
    expected = {**json.loads(once), "perplexity": pytest.approx((2 / 9 * 3 / 9) ** -0.5)}
    assert json.loads(twice) == expected


def test_the_difference_is_in_bits_a_token(ngramd):
    ngramd("train", "-", "-o", "b.ngram", "--tokenizer", "whitespace", stdin="a b b b b b b\n")
    arguments = "filter", "abc.ngram", "--against", "b.ngram", "--smoothing", "mle", "--order", "1"
    records = '{"text": "a"}\n{"text": "b"}\n'
    # With </s>, each word has 2/9 * 3/9 in one model, and 1/8 * 1/8 or 6/8 * 1/8 in the other.
    expected = [math.log2((1 / 64) / (6 / 81)) / 2, math.log2((6 / 64) / (6 / 81)) / 2]
    differences = column(ngramd(*arguments, stdin=records), "cross_entropy_difference")
    assert differences == pytest.approx(expected)
    assert column(ngramd(*arguments, "--max-difference", "0", stdin=records), "text") == ["a"]


def test_tables_come_out_as_json_lines(ngramd):
    Path("a.csv").write_text("id;Text\n1;a b\n")
    Path("b.parquet").write_bytes(as_parquet([{"id": 2, "text": "z"}]))
    result = ngramd("filter", "abc.ngram", "a.csv", "b.parquet")
    assert column(result, "id") == ["1", 2]
    assert column(result, "perplexity") == pytest.approx(PERPLEXITIES[:2])


def test_bad_records_end_it_or_are_counted(ngramd):
    Path("a.jsonl").write_bytes(b'{"text": "a"}\n{"text": "\xff"}\n{"te\n{}\n{"text": "b"}')
    Path("b.csv").write_text("id,text\n1,a,b\n2,c\n")
    arguments = "filter", "abc.ngram", "a.jsonl", "b.csv"
    assert "a.jsonl, line 2: this is not UTF-8" in ngramd(*arguments, status=1).stderr
    result = ngramd(*arguments, "--skip-bad")
    assert column(result, "text") == ["a", "b", "c"]
    assert "Skipped 4 " in result.stderr and "a.jsonl, line 2" in result.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--max-difference 0", "--against"),
        ("--max-perplexity nan", "1 or more"),
        ("--smoothing stupid_backoff", "no perplexity"),
        ("--field body --skip-bad", "Fields with text: text"),
    ],
)
def test_mistakes_get_a_message(ngramd, options, message):
    result = ngramd("filter", "abc.ngram", *options.split(), stdin=RECORDS, status=1)
    assert message in result.stderr


def test_many_blocks_keep_their_order_and_only_a_few_are_read_ahead(ngramd, monkeypatch):
    monkeypatch.setattr("ngramd.model.forking.available_cores", lambda: 3)
    texts = [" ".join("abcz"[n % k] for k in (2, 3, 4)) + ". B c" * (n % 50) for n in range(3000)]
    lines = [json.dumps({"text": text, "pad": "x" * 5000}) + "\n" for text in texts]
    source, leads = io.BytesIO("".join(lines).encode()), []
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(source))

    class Output(io.BytesIO):
        def flush(self):
            leads.append(source.tell() - self.tell())

    model, output = library.load("abc.ngram"), Output()
    assert library.filter_records(model, "-", output, prose=True).kept == len(texts)
    expected = [each.perplexity for each in model.document_perplexities(texts, prose=True)[1]]
    written = [json.loads(line)["perplexity"] for line in output.getvalue().splitlines()]
    assert written == pytest.approx(expected)
    assert 2 << 20 < max(leads) < 8 << 20  # of 15 MB


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_pipe_is_answered_at_once_and_no_worker_outlives_the_command(ngramd, number):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    command = [*NGRAMD, "filter", "abc.ngram"]
    with subprocess.Popen(command, preexec_fn=heed_ctrl_c, process_group=0, **pipes) as process:
        process.stdin.write(b'{"text": "%b"}\n' % (b"a b " * 6000))
        process.stdin.flush()
        assert b"perplexity" in process.stdout.readline()
        assert psutil.Process(process.pid).children()
        (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
        process.wait(30)
        # The pipes close only once the workers, which hold them too, are gone.
        assert b"Traceback" not in process.communicate(timeout=30)[1]
