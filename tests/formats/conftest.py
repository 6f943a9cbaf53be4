import pytest

import ngramd


@pytest.fixture
def imported(tmp_path):
    """Import an ARPA file given as text or bytes."""

    def run(content, name="model.arpa", **options):
        source = tmp_path / name
        source.write_bytes(content if isinstance(content, bytes) else content.encode())
        return ngramd.import_arpa(source, tmp_path / "model.ngram", force=True, **options)

    return run
