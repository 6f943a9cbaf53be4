"""Short forms of the soak and of the memory check."""

import ngramd
from benchmarks.load import shared_memory, soak
from benchmarks.load.mixed_load import ENDPOINTS


def test_answers_stay_right_while_redis_models_and_workers_come_and_go():
    report = soak.soak(seconds=10)  # two cycles of each disturbance, which take longer than that

    assert report.problems == []
    assert set(report.answers) == set(ENDPOINTS)
    assert set(report.recoveries) == {
        "Redis frozen",
        "Redis killed",
        "worker killed",
        "long jobs abandoned",
        "model overwritten in place",
        "model replaced by renaming",
        "model removed",
        "model added",
    }
    assert report.lost <= soak.CLIENTS * len(report.recoveries["worker killed"])


def test_four_workers_hold_one_copy_of_a_model(tmp_path):
    sentences = soak.invented_sentences(0, 20_000)
    ngramd.train(sentences, output=tmp_path / "shared.ngram")

    usage = shared_memory.measure(tmp_path / "shared.ngram", sentences, seconds=0)

    assert 0.5 * usage.file_mb < usage.model_mb < 1.05 * usage.file_mb
    assert usage.total_mb < usage.allowed_mb
