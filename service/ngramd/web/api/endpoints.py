"""The examples, by their former name."""

from types import SimpleNamespace

from ngramd.web.api.examples import EXAMPLES

ENDPOINTS = [SimpleNamespace(name=name, example=example) for name, example in EXAMPLES.items()]
