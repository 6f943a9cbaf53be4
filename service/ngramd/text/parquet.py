"""The rows of a Parquet file, as JSON Lines."""

import base64
from collections.abc import Iterator, Sequence
from typing import Any

import orjson

from ngramd.text.decoding import BadFile
from ngramd.text.files import BLOCK_BYTES, InputFile
from ngramd.text.locations import reporting_unreadable

_MOST_ROWS = 2048


def parquet_lines(
    file: InputFile, field: str, columns: Sequence[str] | None = None
) -> Iterator[bytes]:
    """Blocks of lines, with only `columns` if they are given. `field` must be a text column."""
    try:
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise BadFile('Parquet needs pyarrow: install ngramd with its "parquet" extra.') from None
    with reporting_unreadable(file.name, packed=True), file.seekable() as stream:
        table = ParquetFile(stream, buffer_size=BLOCK_BYTES, pre_buffer=False)
        if field not in (choices := _text_columns(table.schema_arrow)):
            listed = ", ".join(choices)[:200] or "none"
            raise BadFile(f"no text in the field {field!r}. Fields with text: {listed}.")
        for group in range(table.num_row_groups):
            sizes = table.metadata.row_group(group)
            rows = min(BLOCK_BYTES * sizes.num_rows // (sizes.total_byte_size + 1) + 1, _MOST_ROWS)
            for batch in table.iter_batches(rows, [group], columns, use_threads=False):
                yield b"".join(
                    orjson.dumps(row, _as_text, orjson.OPT_APPEND_NEWLINE)
                    for row in batch.to_pylist()
                )


def _text_columns(schema: Any) -> list[str]:
    """Their names, with a dot before that of a nested one."""
    from pyarrow import types

    table = schema.empty_table()
    while any(map(types.is_struct, table.schema.types)):
        table = table.flatten()
    kinds = [kind.value_type if types.is_dictionary(kind) else kind for kind in table.schema.types]
    texts = ("string", "large_string", "string_view")
    return [
        name for name, kind in zip(table.column_names, kinds, strict=True) if str(kind) in texts
    ]


def _as_text(value: object) -> str:
    """For what JSON has no type for, such as bytes and decimals."""
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)
