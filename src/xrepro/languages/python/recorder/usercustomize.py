"""Makes a cell's Python record the values of all code but the standard library's and the test runner's.

`site` imports it, since $PYTHONUSERBASE leads here. These files must run on every Python from 3.8 on.
"""

from __future__ import annotations

import _imp
import marshal
import os
import random
import sys
import zlib
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from importlib.util import MAGIC_NUMBER
from types import CodeType, FrameType

import xrepro_log
from xrepro_rewrite import rewritten

_TOOLS = {"pytest", "_pytest", "pluggy", "iniconfig", "xdist", "execnet", "pip", "setuptools", "_distutils_hack"}
_LIBRARY = os.__file__.rpartition("/")[0] + "/"
_EARLIER, _LOGS = os.environ["PYTHONUSERBASE"], os.environ["XREPRO_LOGS"] + "/python-values"
_plain_code, _open = SourceFileLoader.get_code, open


def _is_recorded(path: str) -> bool:
    _, installed, name = path.rpartition("-packages/")
    if not path.endswith(".py") or path.rpartition("/")[2].startswith("xrepro_"):
        return False
    return name.partition("/")[0] not in _TOOLS if installed else not path.startswith(_LIBRARY)


def _recording_code(path: str) -> CodeType | None:
    """Rewriting is slow under an emulator, so each run leaves its bytecode to the later ones."""
    try:
        with _open(path, "rb") as file:
            source = file.read()
        key = f"{zlib.crc32(path.rpartition('/')[2].encode(errors='replace') + source):x}"
        name = f"{key}-{len(source)}-{MAGIC_NUMBER.hex()}.code"
        try:
            with _open(f"{_EARLIER}/{name}", "rb") as file:
                code: CodeType = marshal.loads(file.read())
        except (OSError, EOFError):
            code = rewritten(source, path, key)
            with suppress(OSError), _open(f"{_LOGS}/{name}", "wb") as copy:
                copy.write(marshal.dumps(code))
    except Exception:  # such as a syntax error, which Python's own loader then reports
        return None
    vars(_imp)["_fix_co_filename"](code, path)
    xrepro_log.name_file(key, path)
    return code


def _get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
    path = str(loader.path)
    return (_is_recorded(path) and _recording_code(path)) or _plain_code(loader, name)


def _take_over_script(frame: FrameType, _event: str, _argument: object) -> None:
    """No loader compiles a script. So this trace function runs it in Python's place, just as it is about to start."""
    if frame.f_code.co_name != "<module>" or frame.f_globals.get("__name__") != "__main__":
        return
    if "unittest-main" in sys.argv and not _is_recorded(frame.f_code.co_filename):  # the script is yet to come
        return
    sys.settrace(None)
    is_plain = _is_recorded(frame.f_code.co_filename) and xrepro_log.ENTER not in frame.f_code.co_names
    if is_plain and (code := _recording_code(frame.f_code.co_filename)):
        exec(code, frame.f_globals)
        raise SystemExit


random.seed(0)  # or no value that follows from it could be compared
xrepro_log.start(_LOGS)
setattr(SourceFileLoader, "get_code", _get_code)  # noqa: B010
sys.settrace(_take_over_script)
