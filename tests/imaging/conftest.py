import pytest

from noticeable.imaging.read import read_image
from noticeable.support.errors import InputError


@pytest.fixture
def read(tmp_path):
    """Read these bytes from a file whose name is no guide to its format."""

    def read_bytes(content):
        path = tmp_path / "café menu.JPG"
        path.write_bytes(content)
        return read_image(path)

    return read_bytes


@pytest.fixture
def refusal(read):
    """The message with which these bytes are refused, which must name the file."""

    def message(content):
        with pytest.raises(InputError, match=r"café menu\.JPG: ") as caught:
            read(content)
        return str(caught.value).partition("JPG: ")[2]

    return message
