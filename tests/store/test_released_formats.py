"""A version 1 file must open in every later release.

No model is kept in the repository, so these tests pin the bytes that version 1 has for two small
models, and what those bytes mean. A change that alters a digest is a new format: raise
FORMAT_VERSION, keep reading version 1, and give these tests a way to write it.
"""

import hashlib
import json
import struct

import pytest
import xxhash
from pytest import approx

import ngramd
from ngramd.arpa.importing import import_arpa

# One context is wide enough for the search tiers and the stored normalisers. Every count is even,
# so all discounts fall back and no stored number depends on the platform's logarithm.
TEXT = ["Owls saw Ångström's extraordinarily long list", *(f"owls saw {n}" for n in range(20))] * 2

ARPA = """\\data\\
ngram 1=4
ngram 2=2

\\1-grams:
-2\t<unk>
-99\t<s>\t-1
-1\t</s>
-1\towl\t-2

\\2-grams:
-1\t<s> owl
0\towl </s>

\\end\\
"""


def digest_of_version_1(path):
    """Read the container by itself, and hash all but the provenance, which names the release."""
    data = path.read_bytes()
    magic, version, description_at, size, checksum = struct.unpack_from("<8sQQQ16s", data)
    assert (magic, version, size) == (b"\x89NGRAMD\n", 1, len(data))
    assert checksum == xxhash.xxh3_128_digest(data[48:])
    description = json.loads(data[description_at:])
    del description["provenance"]
    content = data[48:description_at] + json.dumps(description, sort_keys=True).encode()
    return hashlib.sha256(content).hexdigest()[:32]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "version-1.ngram"


def test_a_count_model_of_version_1(path):
    ngramd.train(TEXT, order=3, output=path)
    assert digest_of_version_1(path) == "5aa773a44704e1392023df9d39529dba"
    model = ngramd.load(path)
    # 21 words follow "owls saw", twice each.
    found = model.probability([("owls saw", "7")], smoothing="katz")
    assert found.probability == approx([(2 - 0.5) / 42])
    assert model.next("owls saw", prefix="å").words[0].display == "Ångström's"


def test_an_imported_model_of_version_1(path):
    path.with_suffix(".arpa").write_text(ARPA)
    import_arpa(path.with_suffix(".arpa"), path)
    assert digest_of_version_1(path) == "17012e05fc59f351f69cfe57c1105f88"
    scores = ngramd.load(path).score(["owl", "owl vole"])
    assert scores.log10_probability == approx([-1 + 0, -1 + (-2 - 2) - 1], abs=1e-5)
