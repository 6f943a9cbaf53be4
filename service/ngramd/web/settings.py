"""What an operator can set. `options.py` offers each as an option and a variable."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ngramd.resources import available_cores

MEGABYTE = 1 << 20


def _setting(default: Any, summary: str, minimum: int = 1) -> Any:
    return field(default=default, metadata={"summary": summary, "minimum": minimum})


@dataclass(frozen=True)
class Limits:
    max_body_bytes: int = _setting(16 * MEGABYTE, "Bytes in a JSON body.")
    max_stream_bytes: int = _setting(4096 * MEGABYTE, "Bytes in a streamed text/plain body.")
    max_nesting: int = _setting(16, "Depth of lists and objects in a JSON body.", minimum=5)
    max_sentences: int = _setting(100_000, "Sentences, documents, texts or queries in a request.")
    max_tokens: int = _setting(100_000, "Tokens in a sentence or context.")
    max_rows: int = _setting(1_000_000, "Detailed terms, or ranked candidates, in an answer.")
    max_k: int = _setting(1_000_000, "Next words or suggestions asked for.")
    max_candidates: int = _setting(10_000, "Candidates in a ranking query.")
    max_mixture_size: int = _setting(8, "Models in a mixture.")
    max_generated_tokens: int = _setting(10_000, "`count` times `max_tokens` when generating.")


@dataclass(frozen=True, repr=False)  # The keys and the Redis URL are secrets.
class Settings:
    models: Path = _setting(Path("models"), "Folder of models, watched for changes.")  # noqa: RUF009
    default_model: str | None = _setting(None, "Model for requests that name none.")
    host: str = _setting("127.0.0.1", "Address to listen on.")
    port: int = _setting(8000, "Port to listen on.")
    workers: int = _setting(available_cores(), "Worker processes.")
    redis_url: str | None = _setting(None, "Redis that the workers share as a cache.")
    cache_bytes: int = _setting(16 * MEGABYTE, "Size of each worker's own cache.", minimum=0)
    api_keys: tuple[str, ...] = _setting((), "Bearer keys, separated by commas.")
    cors_origins: tuple[str, ...] = _setting(
        (), "Origins that may call, separated by commas, or *."
    )
    client_timeout: int = _setting(30, "Seconds that a client may stall within a request.")
    request_timeout: int = _setting(30, "Seconds of work after which a request is ended.")
    keep_alive: int = _setting(620, "Seconds that an idle connection stays open.")
    shutdown_timeout: int = _setting(25, "Seconds that requests get to finish after SIGTERM.")
    access_log: bool = _setting(True, "Log each request.")
    limits: Limits = field(default_factory=Limits)


def option_name(setting: str) -> str:
    return "--" + setting.replace("_", "-")
