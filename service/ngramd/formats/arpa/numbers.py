"""Reading and writing decimal numbers inside kernels."""

import math

import numpy as np

from ngramd.jit import Bytes, helper
from ngramd.machine import u

MAX_NUMBER_BYTES = 16

_DECIMALS = 7
_LARGEST_WRITTEN = 999_999.0
_POWERS_OF_TEN = 10.0 ** np.arange(309)
_ZERO, _PLUS, _MINUS, _POINT, _E = b"0+-.e"
_LOWER_CASE = 0x20
_INFINITY = np.frombuffer(b"infinity", np.uint8)


@helper
def parse_number(text: Bytes, start: int, end: int) -> float:
    """The number in text[start:end], such as -1.5, 4.5e-05 or -inf. NaN for anything else."""
    sign = -1.0 if text[start] == _MINUS else 1.0
    at = start + (text[start] == _MINUS or text[start] == _PLUS)
    first = at
    digits = exponent = 0
    while at < end and _is_digit(text[u(at)]):
        if digits < 10**17:
            digits = digits * 10 + (text[u(at)] - _ZERO)
        else:
            exponent += 1
        at += 1
    if at < end and text[u(at)] == _POINT:
        at += 1
        first += 1
        while at < end and _is_digit(text[u(at)]):
            if digits < 10**17:
                digits = digits * 10 + (text[u(at)] - _ZERO)
                exponent -= 1
            at += 1
    if at == first:
        return sign * math.inf if _spells_infinity(text, at, end) else math.nan
    if at < end:
        if text[u(at)] | _LOWER_CASE != _E:
            return math.nan
        written = _parse_exponent(text, at + 1, end)
        if math.isnan(written):
            return math.nan
        exponent += int(written)
    scale = float(_POWERS_OF_TEN[min(abs(exponent), 308)])
    return sign * (digits / scale if exponent < 0 else digits * scale)


@helper
def write_number(text: Bytes, at: int, value: float) -> int:
    """Write a value to seven decimals, without trailing zeros. Returns where it ends."""
    scaled = int(min(abs(value), _LARGEST_WRITTEN) * 10**_DECIMALS + 0.5)
    if value < 0 and scaled:
        text[u(at)] = _MINUS
        at += 1
    whole, fraction = divmod(scaled, 10**_DECIMALS)
    width = 1
    while whole >= _POWERS_OF_TEN[width]:
        width += 1
    at = _write_digits(text, at, whole, width)
    if fraction:
        text[u(at)] = _POINT
        at = _write_digits(text, at + 1, fraction, _DECIMALS)
        while text[at - 1] == _ZERO:
            at -= 1
    return at


@helper
def _write_digits(text: Bytes, at: int, number: int, width: int) -> int:
    rest = np.uint32(number)
    for place in range(width - 1, -1, -1):
        text[u(at + place)] = _ZERO + rest % np.uint32(10)
        rest = np.uint32(rest // np.uint32(10))
    return at + width


@helper
def _is_digit(byte: int) -> bool:
    return _ZERO <= byte <= _ZERO + 9


@helper
def _parse_exponent(text: Bytes, start: int, end: int) -> float:
    signed = start < end and (text[start] == _MINUS or text[start] == _PLUS)
    exponent = 0.0 if start + signed < end else math.nan
    for at in range(start + signed, end):
        if not _is_digit(text[u(at)]):
            return math.nan
        exponent = min(exponent * 10 + (text[u(at)] - _ZERO), 9999.0)
    return -exponent if signed and text[start] == _MINUS else exponent


@helper
def _spells_infinity(text: Bytes, start: int, end: int) -> bool:
    matched = 0
    while (
        matched < min(end - start, 8) and text[start + matched] | _LOWER_CASE == _INFINITY[matched]
    ):
        matched += 1
    return matched == end - start and (matched == 3 or matched == 8)
