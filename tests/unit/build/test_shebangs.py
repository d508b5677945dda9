import subprocess

import pytest

from xrepro.platforms import builtin_catalog
from xrepro.steps.build.input_scripts import input_scripts
from xrepro.steps.build.shebangs import mend_script, script_command

SYSTEMS = builtin_catalog().systems
BASH = [
    "if [[ a == a* ]]; then echo ran; fi",
    "[ a == a ] && echo ran",
    "words=(it ran); echo ${words[1]}",
    "function f { echo ran; }; f",
    "set -euo pipefail; echo ran",
    "cat <<< ran",
    "cat <(echo ran)",
    "source /dev/null && echo ran",
    "echo no &>/dev/null; echo ran",
    "for i in {1..3}; do n=$i; done; [ $n = 3 ] && echo ran",
    "for ((i = 0; i < 1; i++)); do echo ran; done",
    "w=rat; echo ${w/t/n}",
    "w=rang; echo ${w:0:3}",
    "w=ra; w+=n; echo $w",
    "cat >/dev/null <<'E'\ntext\nE\n((1)) && echo ran",
    "echo -e 'ran'",
    "printf %s $'ran\\n'",
    '[ -n "$RANDOM" ] && echo ran',
]


@pytest.mark.parametrize("system", ["debian13", "host"])
@pytest.mark.parametrize("text", BASH)
def test_bash_s_syntax_needs_no_shebang(tmp_path, system, text):
    script = tmp_path / "it's.sh"
    script.write_bytes(f"\ufeff# a comment\r\n{text}\r\n".encode())
    command = script_command(script, SYSTEMS[system])
    mend_script(script, SYSTEMS[system])
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert (done.stdout, done.stderr) == ("ran\n", "")


STARTS = [
    "./a.sh",
    "cd .; X=1 ./a.sh >log 2>&1",
    'if ! "$PWD/a.sh"; then exit 1; fi',
    "timeout -s KILL 5 $UNDER ./a.sh",
    "strace -o log \\\n ./a.sh",
    'test "$(./a.sh)" = 1',
    "test $(echo $(./a.sh)) = 1",
    "diff <(./a.sh) want",
    "sh -ec './a.sh'",
    "$(pwd)/a.sh",
    'for t in *.sh; do "./${t}"; done',
    "s=./a.sh; $s",
    "find . -name '*.sh' -exec {} ';'",
    "case 1 in 1) ./a.sh;; esac",
]
READS = [
    "test $(wc -l <a.sh) = 1",
    "wc -c ./a.sh",
    '$UNDER "$BUILD/lint" ./a.sh',
    "timeout 5 shellcheck ./a.sh | diff - want",
    "$CC $CFLAGS parse.c -o parse; ./parse < ./a.sh",
    "for f in *.sh; do ${BUILD}/lint $f; done",
    "chmod +x a.sh; bash -n ./a.sh",
    "./lint $(pwd)/a.sh",
    "",
]


@pytest.mark.parametrize("commands", STARTS + READS)
def test_a_script_that_nothing_starts_is_input(tmp_path, commands):
    (tmp_path / "a.sh").write_text("./$1\n")
    assert input_scripts(tmp_path, ["a.sh"], commands) == (["a.sh"] if commands in READS else [])


@pytest.mark.parametrize(
    ("name", "text", "inputs"),
    [
        ("Makefile", "check:\n\t@./a.sh\n", []),
        ("Makefile", "check:\n\t$(LINT) ./a.sh\n", ["a.sh"]),
        ("driver", "#!/bin/sh\nfor t in *.sh; do ./$t; done", []),
        ("b.sh", '"$(dirname "$0")/a.sh"', ["b.sh"]),
        ("b.sh", '"$@"', ["a.sh", "b.sh"]),
        ("expected", "./a.sh\n", ["a.sh"]),
    ],
)
def test_another_script_or_a_makefile_may_start_it(tmp_path, name, text, inputs):
    (tmp_path / "a.sh").write_text("true\n")
    (tmp_path / name).write_text(text)
    assert input_scripts(tmp_path, ["a.sh", name], "") == inputs


def test_a_shebang_is_obeyed(tmp_path):
    script, text = tmp_path / "a.sh", "#!/bin/sh\n[[ a ]]"
    script.write_text(text)
    assert script_command(script, SYSTEMS["debian13"])[0] == "/bin/sh"
    mend_script(script, SYSTEMS["debian13"])
    assert script.read_text() == text
