import pytest

from xrepro.model.crash import Frame
from xrepro.readers.signatures.crash_signature import own_frames


@pytest.mark.parametrize(
    ("folder", "is_own"), [("python-3.13.5", False), ("python-split-3.13.16", False), ("python-lz4-4.4", True)]
)
def test_the_source_of_conda_forges_interpreter_is_not_the_programs(folder, is_own):
    frame = Frame(function="Py_Exit", file="exit.c", line=1, path=f"/usr/local/src/conda/{folder}/exit.c")
    assert bool(own_frames([frame])) == is_own
