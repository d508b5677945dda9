#!/usr/bin/env python3
"""Runs pip, and lets it start no process, since that is how it would run an sdist's code with the network on."""

from __future__ import annotations

import hashlib
import json
import os
import re
import runpy
import shutil
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

STARTS = ("subprocess.Popen", "os.exec", "os.fork", "os.posix_spawn", "os.spawn", "os.system")


def name_of(line: str) -> str:
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", line)[0]).lower()


def release_of(file: str) -> str:
    found = re.fullmatch(r"(.+?)-(\d[^-]*?)(-.*\.whl|\.tar\.\w+|\.tgz|\.zip)", file)
    canonical = import_module("pip._vendor.packaging.utils").canonicalize_version
    return f"{name_of(found[1])}=={canonical(found[2])}" if found else file


def hashes_of(path: str, like: set[str]) -> set[str]:
    kinds = {each.partition(":")[0] for each in like}
    return {f"{kind}:{hashlib.new(kind, Path(path).read_bytes()).hexdigest()}" for kind in kinds}


def check_hashes(known: list[list[str]]) -> None:
    """pip's own check wants a hash for every file, and a lock may have none for a foreign target or a later wheel."""
    finder: Any = import_module("pip._internal.index.package_finder").LinkEvaluator
    prepare: Any = import_module("pip._internal.operations.prepare")
    evaluate, read = finder.evaluate_link, prepare._get_prepared_distribution
    links = []  # to the files of every target
    checked = {Path(folder).resolve() for folder in ("own", *os.environ["WHEELS"].split())}  # or built here

    def note(evaluator: Any, link: Any) -> Any:
        links.append(link)
        return evaluate(evaluator, link)

    def hashes_for(file: str) -> set[str]:
        if own := {each.lower() for subject, each in known if subject == file}:
            return own
        # `--hash` names no file. If the index has a file for each hash, then none of them has been replaced.
        release = release_of(file)
        of_release = {each.lower() for subject, each in known if subject == release}
        offered = {f"{link.hash_name}:{link.hash}" for link in links}
        for link in links:
            if link.is_file and link.filename != file and release_of(link.filename) == release:
                offered |= hashes_of(link.file_path, of_release)
        return set() if of_release <= offered else of_release

    def check(wanted: Any, *rest: Any, **options: Any) -> Any:
        link, path = wanted.link, wanted.local_file_path
        allowed = hashes_for(link.filename) if path and Path(path).parent.resolve() not in checked else set()
        if allowed and allowed.isdisjoint(found := hashes_of(path, allowed)):
            raise import_module("pip._internal.exceptions").InstallationError(
                f"{link.filename} has the hash {max(found)}, but the lock or requirements file expects another"
            )
        return read(wanted, *rest, **options)

    finder.evaluate_link, prepare._get_prepared_distribution = note, check


def override_requirements(lines: list[str], own: list[str]) -> None:
    """pip has no such option, but it reads every package's requirements through this one function."""
    instead = {name_of(line): line for line in lines}
    constructors: Any = import_module("pip._internal.req.constructors")
    read = constructors.install_req_from_req_string

    def replaced(line: str) -> str:
        # A plugin may require the project. Only a release of it can tell pip what an extra needs.
        is_met = name_of(line) in own and "[" not in line.partition(";")[0]
        return f'{name_of(line)}; python_version < "0"' if is_met else instead.get(name_of(line), line)

    constructors.install_req_from_req_string = lambda line, *rest, **options: read(replaced(line), *rest, **options)


def forbid_processes(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in STARTS:
        return
    # pip starts a backend in the folder where it has unpacked the sdist.
    folder = arguments[2] if event == "subprocess.Popen" else None
    if folder and any(Path(folder, name).is_file() for name in ("pyproject.toml", "setup.py")):
        shutil.copytree(folder, Path(os.environ["OUT"], "sdist"), symlinks=True)
        os._exit(0)
    raise PermissionError("xrepro lets pip start no program while it has the network")


def prefer_wheels_without_accelerate() -> None:
    """From macOS 14 on, those of NumPy and SciPy call a framework that the Mac model lacks."""
    tags: Any = import_module("pip._vendor.packaging.tags")
    newest_first = tags.mac_platforms
    tags.mac_platforms = lambda *given: sorted(newest_first(*given), key=lambda tag: int(tag.split("_")[1]) >= 14)


if sys.platform == "darwin" and Path("/xrepro/libsystem").is_dir():
    prefer_wheels_without_accelerate()
# Nor may it import what it has just installed.
sys.path[:] = [folder for folder in sys.path if not folder.startswith(os.environ["OUT"])]
sys.addaudithook(forbid_processes)
override_requirements(os.environ["OVERRIDES"].splitlines(), os.environ["OWN_PACKAGES"].split())
if hashes := json.loads(Path(os.environ["XREPRO_SETTINGS"], "hashes.json").read_bytes()):
    check_hashes(hashes)
runpy.run_module("pip", run_name="__main__", alter_sys=True)
