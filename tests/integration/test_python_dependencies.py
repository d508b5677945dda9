"""A Python project's dependencies, through the real command."""

import hashlib
import json
import shutil
import threading
import uuid
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import cells
import pytest
from python_projects import (
    ARM64,
    HERE,
    NOTHING,
    S390X,
    SAMPLES,
    initialised,
    package,
    put_wheel,
    statuses,
)


@pytest.fixture
def index(tmp_path):
    """Its folder, pip's settings for it, and the paths that it was asked for."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(getattr(self, "path", ""))

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "index")) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        settings = {"PIP_CONFIG_FILE": "/dev/null", "PIP_FIND_LINKS": "", "PIP_EXTRA_INDEX_URL": ""}
        settings |= {"PIP_NO_INDEX": "0", "no_proxy": "127.0.0.1", "NO_PROXY": "127.0.0.1"}
        yield tmp_path / "index", {**settings, "PIP_INDEX_URL": f"http://127.0.0.1:{server.server_port}"}, asked
        server.shutdown()


def test_wheels_are_fetched_as_locked_and_an_sdist_is_built_without_the_network(tmp_path, index):
    folder, env, asked = index
    locked, source = (f"{kind}{uuid.uuid4().hex}" for kind in ("locked", "source"))
    put_wheel(folder, locked, "1.0")
    put_wheel(folder, locked, "2.0")
    calls = f"import urllib.request as u\ntry: u.urlopen('{env['PIP_INDEX_URL']}/backend')\nexcept OSError: pass"
    cells.write(tmp_path / f"{source}-3.0", package(source, "3.0", requires=[locked], before=calls))
    shutil.make_archive(folder / source / f"{source}-3.0", "gztar", tmp_path, f"{source}-3.0")
    files = {
        **package("app", "0.1", requires=[source, "absent; sys_platform == 'win32'"], before=calls),
        "uv.lock": f'[[package]]\nname = "{locked}"\nversion = "1.0"',
        "repro/versions.py": f"import app, {locked} as a, {source} as b\nprint(app.VERSION, a.VERSION, b.VERSION)",
    }
    project = initialised(tmp_path / "app", files)
    assert cells.run(project, HERE, "--case", "versions", env=env).of()["output"].strip() == "0.1 1.0 3.0"
    assert "/backend" not in asked

    asked.clear()
    cells.write(project, {"app.py": "VERSION = 'edited'"})
    again = cells.run(project, HERE, "--case", "versions", env=env, out="reports/again").of()
    assert (again["output"].strip(), asked) == ("edited 1.0 3.0", [])


def test_a_package_whose_wheel_the_case_refuses_is_built(tmp_path, index):
    folder, env, _ = index
    name = f"both{uuid.uuid4().hex}"
    put_wheel(folder, name, "1.0")
    cells.write(tmp_path / f"{name}-1.0", package(name, "1.0") | {f"{name}.py": "VERSION = 'built'"})
    shutil.make_archive(folder / name / f"{name}-1.0", "gztar", tmp_path, f"{name}-1.0")
    files = {
        "repro/a/requirements.txt": f"--no-binary {name}\n{name}==1.0",
        "repro/a/case.yml": f"run: python3 -c 'import {name} as a; print(a.VERSION)'",
    }
    assert cells.run(cells.write(tmp_path / "app", files), HERE, env=env).of()["output"].strip() == "built"


def test_the_projects_own_folders_and_index_win_over_the_users_index(tmp_path, index):
    folder, env, asked = index
    inner, private = (f"{kind}{uuid.uuid4().hex}" for kind in ("inner", "private"))
    put_wheel(folder / "more", inner, "9.0")
    for name in ("member", private):
        put_wheel(folder, name, "9.0")
    put_wheel(folder / "own", private, "1.0")
    put_wheel(tmp_path / "app", "packed", "3.0")
    settings = f"""
        project = {{name = "app", version = "0", dependencies = ["member", "packed", "{private}"]}}
        [tool.uv]
        workspace.members = ["libs/*"]
        index = [
            {{name = "own", url = "{env["PIP_INDEX_URL"]}/own", explicit = true}},
            {{name = "more", url = "{env["PIP_INDEX_URL"]}/more"}},
        ]
        sources.member.workspace = true
        sources.packed.path = "packed/packed-3.0-py3-none-any.whl"
        sources.{private}.index = "own"
        """
    cells.write(tmp_path / "app/libs/a b", package("member", "2.0", requires=[inner]))
    script = f"for name in {['member', inner, 'packed', private]}: print(__import__(name).VERSION)"
    project = initialised(tmp_path / "app", {"pyproject.toml": settings, "repro/versions.py": script})
    result = cells.run(project, HERE, "--case", "versions", env=env).of()
    assert result["output"].split() == ["2.0", "9.0", "3.0", "1.0"], result["reason"]
    assert not {"/member/", f"/{private}/"} & set(asked)


@pytest.mark.slow
def test_overrides_reach_the_requirements_of_dependencies(tmp_path, index):
    folder, env, asked = index
    outer, old = (f"{kind}{uuid.uuid4().hex}" for kind in ("outer", "old"))
    put_wheel(folder, outer, "1.0", [f"{old}>=2", "absent", "fork>=9"])
    for name, version in ((old, "1.0"), (old, "2.0"), ("fork", "9.0")):
        put_wheel(folder, name, version)
    settings = f"""
        project = {{name = "app", version = "0", dependencies = ["{outer}"]}}
        [tool.uv]
        override-dependencies = ["{old}==1.0", "absent; os_name == 'nt'", "fork", "unused==1"]
        sources.fork.path = "libs/fork"
        """
    cells.write(tmp_path / "app/libs/fork", package("fork", "3.0"))
    script = f"import {old} as a, fork\nprint(a.VERSION, fork.VERSION)"
    project = initialised(tmp_path / "app", {"pyproject.toml": settings, "repro/versions.py": script})
    result = cells.run(project, HERE, "--case", "versions", env=env).of()
    assert result["output"] == "1.0 3.0\n", result["reason"]
    assert not {"/absent/", "/fork/", "/unused/"} & set(asked)


@pytest.mark.slow
def test_a_dependency_in_rust_is_built_from_its_archive(tmp_path, index):
    folder, env, _ = index
    settings = """
        project = {name = "counter", version = "1"}
        build-system = {requires = ["maturin"], build-backend = "maturin"}
        """
    cells.write(shutil.copytree(SAMPLES / "rust", tmp_path / "counter-1"), {"pyproject.toml": settings})
    shutil.make_archive(folder / "counter-1", "gztar", tmp_path, "counter-1")
    wanted = f"counter @ {env['PIP_INDEX_URL']}/counter-1.tar.gz"
    script = f"# /// script\n# dependencies = ['{wanted}']\n# ///\nimport counter\nprint(counter.after(1))"
    result = cells.run(cells.write(tmp_path / "app", {"repro/a.py": script}), ARM64).of()
    assert result["output"] == "2\n", result["reason"]


@pytest.mark.slow
def test_poetry_gives_its_dependencies_its_folders_and_its_groups(tmp_path):
    settings = """
        project = {name = "shop", version = "1.0"}
        build-system = {requires = ["poetry-core>=2"], build-backend = "poetry.core.masonry.api"}
        [tool.poetry]
        dependencies = {python = "^3.9", six = "~1.15", till = {path = "till"}}
        group.checks.dependencies = {idna = "^2.8", pywin32 = {version = "*", platform = "win32"}}
        """
    tests = """
        import idna, six, till
        def test_versions(): assert (idna.__version__, six.__version__, till.VERSION) == ("2.10", "1.15.0", "2.0")
        """
    cells.write(tmp_path / "till", package("till", "2.0"))
    project = initialised(tmp_path, {"pyproject.toml": settings, "shop/__init__.py": "", "tests/test_a.py": tests})
    assert statuses(cells.run(project, HERE).of()) == {"test_versions": "passed"}


def test_a_failed_fetch_names_the_package_and_no_requirement_can_read_the_settings(tmp_path, index):
    _, env, asked = index
    spy = f"spy @ {env['PIP_INDEX_URL']}/${{PIP_INDEX_URL}}/spy-1-py3-none-any.whl"
    files = {f"repro/{name}/case.yml": "run: python3 -c ''" for name in ("lone", "spy", "git")}
    files["repro/git/requirements.txt"] = f"spy @ git+{env['PIP_INDEX_URL']}/spy"
    files |= {"repro/lone/requirements.txt": "no-such-thing", "repro/spy/requirements.txt": spy}
    ran = cells.run(cells.write(tmp_path, files), HERE, env=env)
    for case, named in (("lone", "no-such-thing"), ("spy", "spy @"), ("git", "for a repository")):
        assert (ran.of(case)["outcome"], named in ran.of(case)["reason"]) == ("error", True)
    assert not any("spy" in path for path in asked)


def test_a_failed_fetch_shows_no_token_of_the_index(tmp_path, index):
    folder, env, _ = index
    page = '<a href="gone-1.0-py3-none-any.whl">gone-1.0-py3-none-any.whl</a>'
    cells.write(folder, {"secret/gone/index.html": page})
    url = env["PIP_INDEX_URL"].replace("://", "://me:secret@") + "/secret/"
    files = {"repro/a/case.yml": "run: python3 -c ''", "repro/a/requirements.txt": "gone"}
    ran = cells.run(cells.write(tmp_path / "app", files), HERE, env=env | {"PIP_INDEX_URL": url})
    assert "/.../gone/gone-1.0-py3-none-any.whl" in ran.of()["reason"]
    assert "secret" not in (ran.folder / "results.json").read_text() + ran.stdout + ran.stderr


@pytest.mark.slow
def test_a_requirement_that_setup_py_reads_from_any_file_is_never_stale(tmp_path):
    files = {
        "setup.py": "import setuptools\nsetuptools.setup(name='app', packages=[], install_requires=[*open('a/b/c')])",
        "repro/version.py": "import six\nprint(six.__version__)",
        "matrix.yml": "project: {source: {path: .}}",
    }
    for version in ("1.15.0", "1.16.0"):
        project = cells.write(tmp_path, files | {"a/b/c": f"six=={version}"})
        assert cells.run(project, HERE, out=f"reports/{version}").of()["output"].strip() == version


@pytest.mark.slow
@pytest.mark.skipif(cells.NATIVE != "x86_64", reason="the extension must compile here")
def test_an_extension_that_does_not_compile_gets_its_line_and_the_newest_release_that_fits(tmp_path, index):
    folder, env, _ = index
    name = f"fast{uuid.uuid4().hex}"
    compiles = "import subprocess\nsubprocess.run(['cc', '-fsyntax-only', 'src/fast.c'], check=True)"
    source = {"src/fast.c": 'int a;\n_Static_assert((char)-1 < 0, "signed");\n'}
    cells.write(tmp_path / f"{name}-1.0", package(name, "1.0", before=compiles) | source)
    shutil.make_archive(folder / name / f"{name}-1.0", "gztar", tmp_path, f"{name}-1.0")
    put_wheel(folder, name, "1.1")
    put_wheel(folder, name, "2.0")
    script = f'# /// script\n# dependencies = ["{name}==1.0"]\n# ///\nimport {name} as m\nassert m.VERSION < "2"\n'
    cells.write(tmp_path, {"bug.py": script})
    done = cells.xrepro("diagnose", "bug.py", "--cell", ARM64, "--out", "out", cwd=tmp_path, env=env)
    found = json.loads((tmp_path / "out/explanation.json").read_text())
    best = found["locations"][0]
    assert (best["package"], best["file"], best["line"]) == ({"name": name, "version": "1.0"}, "src/fast.c", 2)
    assert found["newer_release"] == {"name": name, "version": "1.1", "replaces": "1.0"}, done.stdout


def sha256(file):
    return hashlib.sha256(file.read_bytes()).hexdigest()


def test_a_file_that_differs_from_its_lock_is_an_error_until_the_index_has_the_right_one(tmp_path, index):
    folder, env, _ = index
    name = f"locked{uuid.uuid4().hex}"
    put_wheel(folder, name, "1.0")
    (wheel,) = (folder / name).iterdir()
    entry = f'{{url = "a/{wheel.name}", hash = "sha256:{sha256(wheel)}"}}'
    lock = f'[[package]]\nname = "{name}"\nversion = "1.0"\nwheels = [{entry}]'
    settings = f'project = {{name = "app", version = "0", dependencies = ["{name}"]}}'
    project = initialised(tmp_path / "app", {"pyproject.toml": settings, "uv.lock": lock, **NOTHING})
    right = wheel.read_bytes()
    put_wheel(folder, name, "1.0", ["other; os_name == 'nt'"])
    refused = cells.run(project, HERE, "--case", "nothing", env=env).of()
    assert refused["outcome"] == "error"
    assert f"{wheel.name} has the hash sha256:{sha256(wheel)}" in refused["reason"]
    wheel.write_bytes(right)
    assert cells.run(project, HERE, "--case", "nothing", env=env, out="reports/again").of()["outcome"] == "pass"


@pytest.mark.slow
@pytest.mark.parametrize("cell", [HERE, S390X])  # with pip of two ages
def test_the_hashes_of_a_requirements_file_refuse_only_a_replaced_file(tmp_path, index, cell):
    folder, env, _ = index
    files = {}
    for case in ("same", "replaced", "gained", "gained_in_folder", "built", "replaced_sdist"):
        name = f"{case.replace('_', '')}{uuid.uuid4().hex}"
        place = folder / name
        cells.write(tmp_path / f"{name}-1.0", package(name, "1.0"))
        sdist = Path(shutil.make_archive(place / f"{name}-1.0", "gztar", tmp_path, f"{name}-1.0"))
        listed = [sha256(sdist) if case != "replaced_sdist" else "0" * 64]
        if case not in ("built", "replaced_sdist"):
            put_wheel(folder, name, "1.0")
            listed += {"same": [sha256(next(place.glob("*.whl")))], "replaced": ["0" * 64]}.get(case, [])
        links = (f'<a href="{file.name}#sha256={sha256(file)}">{file.name}</a>' for file in place.iterdir())
        cells.write(place, {"index.html": "".join(links)})
        if case == "gained_in_folder":
            env["PIP_FIND_LINKS"] = str(place.rename(tmp_path / "wheels"))
        files[f"repro/{case}/requirements.txt"] = f"{name}==1" + "".join(f" \\\n --hash=sha256:{h}" for h in listed)
        files[f"repro/{case}/case.yml"] = f"run: python3 -c 'import {name}'"
    ran = cells.run(cells.write(tmp_path / "app", files), cell, env=env)
    refused = {result["case"]: result["reason"] for result in ran.results if result["outcome"] != "pass"}
    assert set(refused) == {"replaced", "replaced_sdist"}, refused
    assert "-1.0-py3-none-any.whl has the hash" in refused["replaced"]
    assert "-1.0.tar.gz has the hash" in refused["replaced_sdist"]
