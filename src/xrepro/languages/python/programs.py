"""The scripts that a cell with Python has on its PATH."""

from functools import cache
from pathlib import Path

RECORDER = Path(__file__).with_name("recorder")  # of values, for a diagnosis
_FOLDER = Path(__file__).with_name("scripts")
_FILES = {
    "xrepro-backend": "backend.sh",
    "xrepro-backend-python": "backend-python.sh",
    "xrepro-build-python": "build.sh",
    "xrepro-fetch-python": "fetch.sh",
    "xrepro-maturin": "maturin.sh",
    "xrepro-native-python": "native-python.sh",
    "xrepro-tests-python": "tests.sh",
    "xrepro-tests-python-in-place": "built-in-place.sh",  # a VM's guest can run only the scripts of such names
    "xrepro-venv": "venv.sh",
    **dict.fromkeys(("pip", "pip3"), "pip.sh"),
    "xrepro_junit.awk": "junit.awk",
    **{file.name: file.name for file in sorted(_FOLDER.glob("xrepro_*.py"))},
}


def script(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")


@cache
def programs() -> dict[str, str]:
    return {name: script(file) for name, file in _FILES.items()}
