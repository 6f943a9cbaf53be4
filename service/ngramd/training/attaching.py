"""Giving any model attachments or a language, without counting anything again."""

import dataclasses

import orjson
import xxhash

from ngramd.store.contents import Attachments, Contents, attach, copy_arrays
from ngramd.store.names import check_model_output
from ngramd.text.tokenizers.table import with_language
from ngramd.training.destination import Destination, writing_model
from ngramd.training.scratch import new_path


def save_with_attachments(
    base: Contents, attachments: Attachments, language: str | None, destination: Destination
) -> None:
    """Write `base` again, with these attachments besides its own."""
    check_model_output(destination.output)
    code = with_language(base.tokenizer, language).language.code
    header = dataclasses.replace(base.header, language=code)
    with destination.staging() as staging:
        draft = new_path(staging)
        with writing_model(draft) as file:
            writer = copy_arrays(base, file)
            digest = attach(writer, {**base.attachments, **attachments})
            fingerprint = xxhash.xxh3_128_hexdigest(
                orjson.dumps([header.fingerprint, code]) + digest
            )
            writer.finish(dataclasses.asdict(dataclasses.replace(header, fingerprint=fingerprint)))
        destination.publish(draft)
