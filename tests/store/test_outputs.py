import pytest

import ngramd
from ngramd import InvalidInput
from tests.corpora import ZIPF

WRITERS = {
    "train": lambda output: ngramd.train(["a b"], output=output),
    "tune": lambda output: ZIPF.model.tune(["the"], methods=["katz"], output=output),
}


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
@pytest.mark.parametrize("name", ["owls.arpa", "owls.lm", "owls.ngram.gz"])
def test_a_model_is_not_written_under_another_format_s_name(write, name, tmp_path):
    with pytest.raises(InvalidInput, match=r"name it NAME\.ngram"):
        write(tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_an_export_cannot_replace_a_model(tmp_path):
    with pytest.raises(InvalidInput, match=r"name it NAME\.arpa"):
        ZIPF.model.export(tmp_path / "owls.ngram", force=True)


@pytest.mark.parametrize("write", [*WRITERS.values(), lambda output: ZIPF.model.export(output)])
def test_a_folder_that_cannot_be_written_is_named(write, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InvalidInput, match=r"Cannot write in .*file/models"):
        write(tmp_path / "file" / "models" / "owls")


def test_a_tuned_model_is_not_sent_to_a_url():
    with pytest.raises(InvalidInput, match="local file"):
        WRITERS["tune"]("memory://owls.ngram")


def test_a_new_temporary_folder_is_made_and_left_empty(tmp_path):
    assert ngramd.train(["a b"], temp_dir=tmp_path / "new").score(["a b"]).oov[0] == 0
    assert not list((tmp_path / "new").iterdir())
