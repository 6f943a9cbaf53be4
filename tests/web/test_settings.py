"""From options and variables to settings."""

import pytest
from click.testing import CliRunner

from ngramd.cli.serve import serve
from ngramd.web.settings import Settings


@pytest.fixture
def start(monkeypatch):
    """Runs `ngramd serve` up to where it would listen. Gives its settings, or its complaint."""

    def run(*options, **variables):
        started = []
        monkeypatch.setattr("ngramd.web.server.main.serve", started.append)
        result = CliRunner().invoke(serve, options, env=variables)
        return started[0] if started else result.output

    return run


@pytest.mark.parametrize("blank", ["", " "])
@pytest.mark.parametrize("name", ["api-keys", "models", "host"])
def test_an_empty_value_that_would_be_unsafe_is_refused(start, name, blank):
    variable = "NGRAMD_" + name.upper().replace("-", "_")
    for complaint in start(f"--{name}", blank), start(**{variable: blank}):
        assert variable in complaint and "it is empty" in complaint


def test_other_empty_variables_count_as_unset(start):
    names = ["CORS_ORIGINS", "DEFAULT_MODEL", "REDIS_URL", "WORKERS", "MAX_K", "PORT"]
    assert start(**{f"NGRAMD_{name}": "" for name in names}) == Settings()


def test_an_option_overrides_an_empty_variable(start):
    assert start("--api-keys", "a,b", NGRAMD_API_KEYS="").api_keys == ("a", "b")
