import pytest
from click.testing import CliRunner

from ngramd.cli.main import main


@pytest.fixture
def ngramd(tmp_path, monkeypatch):
    """Run a command in a folder that holds abc.ngram, the model of `a b`, `a c` and `b c`."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=None, status=0):
        result = CliRunner().invoke(main, arguments, stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    (tmp_path / "abc.txt").write_text("a b\na c\nb c\n")
    run("train", "abc.txt", "-o", "abc.ngram", "--order", "2", "--tokenizer", "whitespace")
    return run
