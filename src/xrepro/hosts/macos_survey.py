"""Checks that a Mac, local or remote, can run a cell, and says how to run it there."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path

from xrepro.controller.cache import key_of
from xrepro.distributions.package_managers import brew_programs, tool_programs
from xrepro.errors import Unavailable
from xrepro.hosts import macos_languages
from xrepro.hosts.contract import Compilers, Needs
from xrepro.hosts.machine_settings import MachineSettings
from xrepro.model.cell import Cell

HOW_TO_GET_ONE = (
    "Run xrepro on a Mac, such as GitHub's macos-15 runner, or put one in an Ansible inventory and add "
    "`hosts: [{when: {os: 'macos*'}, via: ssh, group: macs}]` to matrix.yml."
)

NO_JITTER = "jitter needs Linux's ptrace to hold threads back. The system macmodel has it, and a real Mac does not."

_Survey = Mapping[str, str]


def settings_for(cell: Cell, ask: Callable[[list[str]], str], needs: Needs | None = None) -> MachineSettings:
    """`ask` runs a command on the Mac, once, and returns its output. Raises Unavailable with the remedy."""
    traits = {trait.name for trait in cell.traits}
    script = Path(__file__).with_name("macos_survey.sh").read_text(encoding="utf-8")
    programs = [name for tool in tool_programs() for names in brew_programs(tool).values() for name in names]
    answer = ask(["sh", "-c", script, "survey", *(traits & {"dtrace"}), *programs])
    mac = defaultdict(str, (line.partition("=")[::2] for line in answer.splitlines()))
    _require_system(cell, mac)
    _require_compiler(cell, mac)
    _require_tracers(cell, mac)
    rosetta = cell.arch.name != mac["machine"]
    _require_packages(needs or Needs(), mac)

    target = ("-arch", cell.arch.name)
    compilers = Compilers(cc=(mac["clang"], *target), cxx=(f"{mac['clang']}++", *target))
    env = _environment(mac, rosetta=rosetta)
    env |= macos_languages.variables(cell, (needs or Needs()).tools, ask, env["PATH"], mac["arch"])
    built_with = [mac[name] for name in ("build", "compiler", "sdk_version", "bottles", "virtual")]
    return MachineSettings(
        operating_system="macos",
        compilers=compilers,
        execution="rosetta" if rosetta else "native",
        env=env,
        facts={
            "system": f"macOS {mac['version']}",
            "kernel": mac["kernel"],
            "processor": mac["model"],
            "sip": _sip(mac),
            "cores": bool(env["XREPRO_CORES"]),
        },
        identity=key_of("macos", compilers, built_with, env),
        prefix=(mac["arch"], f"-{cell.arch.name}") if rosetta or mac["translated"] == "1" else (),
    )


def _require_system(cell: Cell, mac: _Survey) -> None:
    if mac["system"] != "Darwin":
        raise Unavailable("no-host", f"this machine is {mac['system'] or 'unknown'}, not a Mac. {HOW_TO_GET_ONE}")
    wanted = cell.os.kind == "macos" and cell.os.version in (None, mac["version"].partition(".")[0])
    if not wanted and cell.os.kind not in ("host", "group"):
        raise Unavailable("no-host", f"this machine is macOS {mac['version']}, not {cell.os.name}")
    if (cell.arch.name, mac["machine"]) == ("x86_64", "arm64"):
        if mac["rosetta"] != "x86_64":
            raise Unavailable("no-host", "this Mac lacks Rosetta. Run: softwareupdate --install-rosetta")
    elif cell.arch.name != mac["machine"]:
        raise Unavailable("no-host", f"this Mac is {mac['machine']}, not {cell.arch.name}")


def _require_compiler(cell: Cell, mac: _Survey) -> None:
    toolchain = cell.toolchain
    if toolchain.libc == "musl":
        raise Unavailable("impossible", "there is no musl for macOS")
    if toolchain.family != "clang" and not toolchain.url:
        raise Unavailable("no-host", "a Mac's gcc is only another name for Apple clang. Use the toolchain clang.")
    if not (mac["compiler"] and mac["sdk"]):
        raise Unavailable(
            "no-host",
            "this Mac lacks working Command Line Tools. "
            "Run: xcode-select --install (or, with Xcode: sudo xcodebuild -license)",
        )
    if toolchain.version and not re.search(rf"version {toolchain.version}\.", mac["compiler"]):
        raise Unavailable("no-host", f"this Mac has {mac['compiler']}, not {toolchain.name}")


def _require_tracers(cell: Cell, mac: _Survey) -> None:
    if cell.has_jitter:
        raise Unavailable("impossible", NO_JITTER)
    for trait in cell.traits:
        if (trait.under or trait.attach).partition(" ")[0] in ("valgrind", "strace"):
            raise Unavailable("impossible", f"there is no {trait.name} for macOS")
        if trait.name != "dtrace":
            continue
        if _sip(mac) != "disabled" and "DTrace Restrictions: disabled" not in mac["sip"]:
            raise Unavailable(
                "no-host",
                "System Integrity Protection blocks dtrace on this Mac. "
                "In Recovery, run: csrutil enable --without dtrace",
            )
        if not mac["dtrace"]:
            raise Unavailable("no-host", f"dtrace needs root. Let {mac['user']} run `sudo dtrace` without a password.")
        if not trait.under:
            raise Unavailable("impossible", "the trait dtrace has no command")


def _require_packages(needs: Needs, mac: _Survey) -> None:
    installed = mac["formulae"].split()
    missing = [name for name in needs.packages.brew if name.rpartition("/")[2] not in installed]
    for tool in needs.tools:
        for formula, programs in brew_programs(tool).items():
            if formula not in missing and not any(mac[f"has_{program}"] for program in programs):
                missing.append(formula)
    if missing:
        raise Unavailable("no-host", f"this Mac lacks packages. Run: brew install {' '.join(missing)}")


def _sip(mac: _Survey) -> str:
    if "Custom Configuration" in mac["sip"]:
        return "custom"
    found = re.search(r"status: (enabled|disabled)", mac["sip"])
    return found[1] if found else "unknown"


def _environment(mac: _Survey, *, rosetta: bool) -> dict[str, str]:
    path, homebrew = mac["path"].split(":"), mac["homebrew"]
    if homebrew and f"{homebrew}/bin" not in path:  # as over ssh
        path.insert(0, f"{homebrew}/bin")
    # The stubs in /usr/bin cannot start under Rosetta with Command Line Tools 27, but the tools themselves can.
    at = path.index("/usr/bin") if rosetta and "/usr/bin" in path else len(path)
    path[at:at] = [posixpath.dirname(mac[tool]) for tool in ("clang", "make")]
    env = {
        "XREPRO_MACOS": mac["version"],
        "PATH": ":".join(dict.fromkeys(filter(None, path))),
        "HOME": mac["home"],
        "USER": mac["user"],
        "TMPDIR": mac["temporary"] or "/tmp",
        "LANG": "en_US.UTF-8",
        "SDKROOT": mac["sdk"],
        "COPYFILE_DISABLE": "1",  # or tar adds ._ files
        # A translated process's core is the translator's, and a pattern with more than the pid cannot be found.
        "XREPRO_CORES": "" if rosetta or "%" in mac["cores"].replace("%P", "", 1) else mac["cores"],
    }
    if homebrew and not rosetta:
        env |= {"CPATH": f"{homebrew}/include", "LIBRARY_PATH": f"{homebrew}/lib"}
    return env
