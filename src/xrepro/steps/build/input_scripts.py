"""Which scripts in a case's folder are only input, as to a linter, and so must not be given a shebang."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePath

from xrepro.controller.file_trees import inside

_MOST_BYTES = 1 << 20
_SHELL_FILE = re.compile(r"(\.sh|\.mk|[Mm]akefile)$")
_REDIRECTION = re.compile(r"\d?[<>]{1,3}&? *[^\s;&|()<>]+")
_BETWEEN_COMMANDS = re.compile(r"[;&|()`\n]|(?<=sh) +-\w*c | -exec(?:dir)? ")
_BEFORE_A_PROGRAM = re.compile(
    r"if|then|elif|else|do|while|until|[!{]|\w+=.*|-.*|\d[\d.]*[smh]?|\$UNDER|(\S*/)?"
    r"(exec|eval|command|time|timeout|env|nice|nohup|setsid|stdbuf|taskset|setarch|prlimit|xargs|strace|valgrind)"
)
_OF_THE_CELL = re.compile(r"\$(CC|CXX|AR|ATTACH|(BUILD|SRC)/.*)")
_UNKNOWN = re.compile(r"\$+[\w@*]*|\{\}")


def input_scripts(folder: Path, names: Sequence[str], commands: str) -> list[str]:
    """The `.sh` files without a shebang that neither the commands nor another script or Makefile could start."""
    if not any(name.endswith(".sh") for name in names):
        return []
    texts = {
        name: _start_of(path)
        for name in names
        if (_SHELL_FILE.search(name) or not PurePath(name).suffix) and (path := inside(folder, name))
    }
    bare = [name for name, text in texts.items() if name.endswith(".sh") and not text.startswith("#!")]
    starts = {(None, word) for word in _programs(commands)} | {
        (name, word)
        for name, text in texts.items()
        if text.startswith("#!") or _SHELL_FILE.search(name)
        for word in _programs(text)
        # Those files may be input too, so a mere variable in them says too little.
        if word.startswith("./") or ("/" in word and "$" not in PurePath(word).name)
    }
    globs = {(file, _UNKNOWN.sub("*", PurePath(word).name)) for file, word in starts}
    return [
        name
        for name in bare
        if not any(file != name and fnmatchcase(name.rpartition("/")[2], glob) for file, glob in globs)
    ]


def _start_of(path: Path) -> str:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(_MOST_BYTES)


def _programs(shell: str) -> Iterator[str]:
    """The words that could name a program. In doubt, a word does."""
    shell = re.sub(r"\$\{(\w++)[^}]{0,200}\}", r"$\1", shell.replace("\\\n", " "))
    shell = _REDIRECTION.sub(" ", re.sub(r"""["']|(?m:^\t[-@+]+|^[ \t]*#.*)""", "", shell))
    # What a substitution prints is unknown, and is part of a word.
    inner = re.findall(r"\$\(([^()]*)\)", shell)
    for command in _BETWEEN_COMMANDS.split("\n".join([re.sub(r"\$\([^()]*\)", "$_", shell), *inner])):
        words = command.split()
        for before, word in zip(["", *words], words, strict=False):
            if _BEFORE_A_PROGRAM.fullmatch(word):
                continue
            if not _OF_THE_CELL.fullmatch(word):
                yield word
            if "/" in word or not before.startswith("-"):  # or else it may be an option's value
                break
