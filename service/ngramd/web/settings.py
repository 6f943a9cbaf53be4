"""What an operator can set. `ngramd serve` offers each as an option and a variable."""

from dataclasses import dataclass, field
from pathlib import Path

MEGABYTE = 1 << 20


def _limit(default: int, summary: str, minimum: int = 1) -> int:
    return field(default=default, metadata={"summary": summary, "minimum": minimum})


@dataclass(frozen=True)
class Limits:
    max_body_bytes: int = _limit(16 * MEGABYTE, "Bytes in a JSON body.")
    max_stream_bytes: int = _limit(4096 * MEGABYTE, "Bytes in a streamed text/plain body.")
    max_nesting: int = _limit(16, "Depth of lists and objects in a JSON body.", minimum=5)
    max_sentences: int = _limit(100_000, "Sentences, documents, texts or queries in a request.")
    max_tokens: int = _limit(100_000, "Tokens in a sentence or context.")
    max_rows: int = _limit(1_000_000, "Detailed terms, or ranked candidates, in an answer.")
    max_k: int = _limit(1_000_000, "Next words or suggestions asked for.")
    max_candidates: int = _limit(10_000, "Candidates in a ranking query.")
    max_mixture_size: int = _limit(8, "Models in a mixture.")
    max_generated_tokens: int = _limit(10_000, "`count` times `max_tokens` when generating.")


@dataclass(frozen=True)
class Settings:
    models: Path
    default_model: str | None
    host: str
    port: int
    workers: int
    redis_url: str | None = field(repr=False)
    cache_bytes: int
    api_keys: tuple[str, ...] = field(repr=False)
    cors_origins: tuple[str, ...]
    client_timeout: int
    shutdown_timeout: int
    access_log: bool
    limits: Limits


def option_name(setting: str) -> str:
    return "--" + setting.replace("_", "-")
