import pytest

from kouji import Synthesizer


@pytest.fixture(scope="package")
def synthesizer():
    return Synthesizer(threads=1)
