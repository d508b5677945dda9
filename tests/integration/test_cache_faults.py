"""One cache, filled from nothing under every fault in turn. Each test leaves it fit for the next."""

import contextlib
import hashlib
import json
import os
import re
import shutil
import signal
import subprocess
import time
import uuid
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import cells
import pytest
from faults import OFFLINE, Mirror, Started, commands_naming, eventually, leftovers

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("cache-faults")]
CELL = cells.cell()
FINE = {"matrix.yml": "version: 1\n", "repro/fine.c": "int main(void) { return 0; }\n"}


@dataclass
class Site:
    cache: Path
    mirror: Mirror

    @property
    def env(self):
        local = {"no_proxy": "127.0.0.1"}
        return {"XREPRO_CACHE": str(self.cache), "XREPRO_DEBIAN_MIRROR": self.mirror.url, **local}

    def run(self, folder, **options):
        return cells.run(folder, CELL, env=self.env, out=uuid.uuid4().hex, **options)

    def start(self, folder):
        return Started(folder, CELL, env=self.env, out=uuid.uuid4().hex)

    def entries(self, kind):
        return sorted(self.cache.glob(f"v1/{kind}/[!.]*"))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    top = tmp_path_factory.mktemp("faults")
    with Mirror(top / "files") as mirror:
        yield Site(top / 'Zoë\'s "cache": a, $b', mirror)
    shutil.rmtree(top)


@pytest.fixture(scope="module")
def filled(site, tmp_path_factory):
    """Four runs that began at once on a cache without a root, and a gc that came between two of their layers."""
    folder, trims = cells.write(tmp_path_factory.mktemp("four"), FINE), []

    def trim(path):
        if "/cpp-" in path and not trims:
            trims.append(cells.xrepro("gc", "--json", "--max-size", "0", "--recent", cwd=folder, env=site.env))

    with contextlib.ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        patch.setattr(site.mirror, "before", trim)
        runs = [stack.enter_context(site.start(folder)) for _ in range(4)]
        for run in runs:
            run.process.wait(1800)
    return runs, trims


def passes(ran):
    assert {result["outcome"] for result in ran.results} == {"pass"}, ran.stdout
    return True


def with_package(folder, package):
    return cells.write(folder, {"repro/uses/case.yml": f"packages: [{package}]\nrun: command -v {package}\n"})


def test_an_index_that_is_corrupt_or_killed_is_not_kept(site, tmp_path):
    cells.write(tmp_path, FINE)
    with site.mirror.failing("corrupt", "InRelease"):
        ran = site.run(tmp_path)
    assert (ran.status, ran.of()["outcome"]) == (3, "error")
    assert "cannot download" in ran.of()["reason"]
    with site.mirror.failing("stall", "binary-"), site.start(tmp_path) as run:
        run.until(site.mirror.hit.is_set)
        assert any("apt-get" in command for command in run.processes())
        run.stop(signal.SIGKILL)
    assert site.entries("indexes") == leftovers(site.cache) == []


def test_four_runs_at_once_beside_gc_make_each_thing_once(site, filled):
    runs, trims = filled
    assert [run.process.returncode for run in runs] == [0] * 4, [run.said for run in runs]
    steps = Counter(step for run in runs for step in re.findall("^(?:reading|installing) .*", run.said, re.MULTILINE))
    assert len(steps) == len(site.entries("indexes") + site.entries("layers")) >= 3
    assert set(steps.values()) == {1}
    results = [json.loads((run.out / "results.json").read_text())["results"][0] for run in runs]
    assert sorted(result["build"]["cached"] for result in results) == [False, True, True, True]
    assert json.loads(trims[0].stdout)["cache"]["spared"] >= 2
    assert leftovers(site.cache) == []


def test_a_layer_survives_a_failing_mirror_and_every_signal(site, filled, tmp_path):
    with_package(tmp_path, "tree")
    before = site.entries("layers")
    for fault in (503, "cut", "corrupt"):
        with site.mirror.failing(fault, r"\.deb$"):
            ran = site.run(tmp_path)
        assert (ran.status, ran.of()["outcome"]) == (3, "error"), fault
        assert re.match("cannot download|the Debian mirror", ran.of()["reason"]), ran.of()["reason"]
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
        with site.mirror.failing("stall", r"\.deb$"), site.start(tmp_path) as run:
            run.until(site.mirror.hit.is_set)
            run.stop(number)
    assert (site.entries("layers"), leftovers(site.cache)) == (before, [])
    assert passes(site.run(tmp_path))


def test_a_root_whose_linking_is_killed_is_made_again(site, filled, tmp_path):
    cells.write(tmp_path, FINE)
    sizes = {root.name: len(list(root.rglob("*"))) for root in site.entries("roots")}

    def is_caught():
        """The moment is too brief for `until`, and a busy machine can miss it even so."""
        for root in site.entries("roots"):
            shutil.rmtree(root)
        with site.start(tmp_path) as run:
            while run.process.poll() is None:
                if any(site.cache.glob("v1/roots/.*.draft/usr")):
                    run.stop(signal.SIGKILL)
                    return True
        return False

    assert any(is_caught() for _ in range(10))
    assert passes(site.run(tmp_path))
    assert {root.name: len(list(root.rglob("*"))) for root in site.entries("roots")}.items() <= sizes.items()
    assert leftovers(site.cache) == []


def test_a_warm_cache_works_offline_even_after_its_old_index_was_retired(site, filled, tmp_path):
    project = cells.write(site.mirror.files / "demo", {"word": "hello"})
    archive = Path(shutil.make_archive(project, "gztar", project))
    for words in ("init -q", "add .", "commit -qm First", "update-server-info"):
        subprocess.run(["git", "-c", "user.name=T", "-c", "user.email=t@example.org", *words.split()], cwd=project)
    url, digest = f"{site.mirror.url}/files", hashlib.sha256(archive.read_bytes()).hexdigest()
    sources = {
        "debian": {"debian": "hello"},
        "url": {"url": f"{url}/{archive.name}", "sha256": digest},
        "git": {"git": f"{url}/demo/.git"},
    }
    cases = {
        f"repro/{name}/case.yml": json.dumps({"project": {"source": source, "build": "true"}, "run": 'ls "$SRC"/*'})
        for name, source in sources.items()
    }
    warm = cells.write(tmp_path / "warm", FINE | cases)
    with site.mirror.failing("corrupt", r"hello_.*\.tar\.gz$"):
        assert site.run(warm).of("debian")["outcome"] == "error"
    assert passes(site.run(warm))

    for index in site.entries("indexes"):
        os.utime(index / "digest", (time.time() - 90 * 86400,) * 2)
    cells.write(warm, {"repro/new.c": "int main(void) { return 1 - 1; }\n"})
    assert passes(ran := site.run(warm, prefix=OFFLINE))
    assert len(ran.results) == 5

    with site.mirror.failing(404, ""):
        assert site.run(with_package(tmp_path / "other", "ed")).of()["outcome"] == "error"
    assert (site.cache / "v1/apt/trixie.generation").exists()
    assert passes(site.run(warm, prefix=OFFLINE))
    assert "cannot download" in site.run(tmp_path / "other", prefix=OFFLINE).of()["reason"]
    assert not commands_naming(site.cache)
    assert eventually(lambda: not leftovers(site.cache))
