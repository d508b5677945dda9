"""The recorder of Python's values, on this machine's Python. It must leave a program's behaviour as it is."""

import os
import subprocess
import sys

from cells import write

from xrepro.diagnosis.lines.python_values.events import Recording
from xrepro.languages.python.programs import RECORDER

WATCHFUL = '''
    """A docstring."""
    from __future__ import annotations
    import asyncio, dataclasses, enum, sys, traceback

    class Loud(list):
        def __getattribute__(self, name):
            print("attribute", name)
            return super().__getattribute__(name)
        def __bool__(self):
            print("truth")
            return False
        def __repr__(self): print("repr")
        def __iter__(self): print("iter")
        def __len__(self): print("len")
        def __del__(self): print("gone")

    class Colour(enum.Enum):
        RED = 1

    @dataclasses.dataclass
    class Point:
        """Its own."""
        x: int = 1
        __hidden = 2
        def hidden(self, *rest, scale=3):
            return self.__hidden * scale, sorted(locals()), sys._getframe().f_code.co_name

    async def numbers():
        yield 1
        return

    async def main():
        return [each async for each in numbers()], await asyncio.sleep(0, "slept")

    def endless(depth):
        return endless(depth + 1)

    if Loud([1]) and 1 or not Loud():
        print(__doc__, Point.__doc__, Point().hidden(), Colour.RED, asyncio.run(main()), f"{(n := 255):>{4}x}", n)
    match {"key": [1, 2]}:
        case {"key": [first, *_]} if first:
            print(first, (lambda *a, **k: (a, k))(*"ab", **{"c": 1}), "abc"[::-1], {**{1: 2}})
    try:
        endless(0)
    except RecursionError:
        print("too deep")
    try:
        raise ExceptionGroup("both", [KeyError(), OSError()])
    except* KeyError as group:
        print(traceback.extract_tb(group.__traceback__)[0].lineno)
    except* OSError:
        pass
    sys.exit(3)
'''


def run(folder, *options):
    env = {**os.environ, "PYTHONPATH": str(RECORDER), "PYTHONUSERBASE": str(folder), "XREPRO_LOGS": str(folder)}
    command = [sys.executable, "-B", "-S", "-c", ";".join((*options, "import program"))]
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=False)
    return done.returncode, done.stdout, done.stderr


def test_a_program_does_the_same_while_it_is_recorded(tmp_path):
    write(tmp_path, {"program.py": WATCHFUL})
    plain = run(tmp_path)
    assert plain[0] == 3, plain
    assert run(tmp_path, "import usercustomize") == plain
    recording = Recording()
    recording.add_process(next(tmp_path.glob("python-values/*.log")).read_text().splitlines())
    assert {"[1]", "'slept'", "SystemExit: 3"} <= {event.value for event in recording.events}


def test_rows_that_the_program_has_spoilt_are_passed_over():
    recording = Recording()
    rows = ["F\tf\t/a.py", "S\t1\tf\t1\t7\t\t0\t\t\tmain", "V\t1\t9\t0\t\t1", "V\t2\t1\t0\t\t1", "E\t1\t1\t0", "\0"]
    recording.add_process([*rows, "V\t1\t0\t0\t\t1", "E\t1\t1\t0\t0\t", "V\t1\t1\tx\tm\t[]", "V\t1\t1\t0\t\t42"])
    assert [(event.kind, event.value) for event in recording.events] == [("E", ""), ("V", "42")]
