from textwrap import dedent

import pytest

from xrepro.config import load_matrix
from xrepro.errors import UsageError


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Writes a matrix.yml, a case `c` and other files into the current folder, and loads them."""
    monkeypatch.chdir(tmp_path)

    def write_and_load(matrix="version: 1", case=None, files=None):
        files = {"matrix.yml": matrix, **({"repro/c/case.yml": case} if case else {}), **(files or {})}
        for name, content in files.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
        return load_matrix(None)

    return write_and_load


@pytest.fixture
def refusal(load):
    def message(*arguments, **options):
        with pytest.raises(UsageError) as caught:
            load(*arguments, **options)
        return str(caught.value)

    return message


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("XREPRO_CACHE", str(folder))
    return folder
