"""The `ngramd` command, and how its failures end."""

import signal
import sys
from typing import Any

import click

from ngramd.cli.building import export, import_, train
from ngramd.cli.describing import info, ngrams
from ngramd.cli.filtering import filter_
from ngramd.cli.predicting import generate, next_
from ngramd.cli.scoring import perplexity, score
from ngramd.cli.serve import serve
from ngramd.cli.spelling import correct, segment
from ngramd.cli.tuning import tune
from ngramd.errors import NgramdError

_COMMANDS = [
    *(serve, train, import_, export, tune, info, ngrams),
    *(score, perplexity, filter_, next_, generate, correct, segment),
]
_KILLED_BY = 128  # a shell's exit status is this plus the signal


class _Commands(click.Group):
    def list_commands(self, context: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, context: click.Context) -> Any:
        # Exiting by an exception lets every stage remove its temporary files.
        usual = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(_KILLED_BY + number))
        try:
            return super().invoke(context)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            sys.exit(_KILLED_BY + signal.SIGINT)
        except BrokenPipeError:
            raise  # click ends quietly, as `head` expects
        except (NgramdError, OSError) as error:
            raise click.ClickException(str(error)) from None
        except MemoryError:
            raise click.ClickException(
                "Out of memory. Give a lower --memory, or less input."
            ) from None
        finally:
            signal.signal(signal.SIGTERM, usual)


@click.group(
    "ngramd",
    cls=_Commands,
    commands=_COMMANDS,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="ngramd")
def main() -> None:
    """Train, query and serve n-gram language models.

    MODEL is a .ngram, ARPA, KenLM or Sphinx file, the name of one in ./models, or `starter`. FILES
    may be compressed, and may be folders, archives, URLs or - for standard input.
    """
