import pytest

import ngramd
from ngramd.starter import starter_path

SENTENCES = [
    "Well, the garden is open!",
    "The gate opens at noon.",
    "Close the window.",
    "We are ready.",
    "They sold their house.",
    "They parked their car outside.",
    "We went there.",
    "We went together to London.",
    "There is a clock on the wall.",
    "The clock struck ten.",
    "Good morning.",
    "Great job.",
    "Owls hunt mice.",
    "I don't know the color of the café.",
    "We realize that physics is hard.",
    "I receive mail.",
    "They receive a letter.",
    "It is a well-known garden.",
]
RARE_SENTENCES = ["She wore a red cloak.", "The tan horse ran.", "I recieve mail."]


@pytest.fixture(scope="session")
def corpus():
    return SENTENCES * 40 + RARE_SENTENCES


@pytest.fixture(scope="session")
def model(corpus):
    return ngramd.train(corpus, order=3)


@pytest.fixture(scope="session")
def starter():
    return ngramd.load(starter_path())


@pytest.fixture(scope="session")
def fix(model):
    return lambda text, **options: model.correct([text], **options)[0].text
