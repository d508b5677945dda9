"""Small Python projects and wheels, and what the tests read from their results."""

import shutil
import zipfile

import cells

SAMPLES = cells.REPOSITORY / "tests/programs/languages/python"
HERE, ARM64, S390X = cells.cell(), cells.cell("arm64"), cells.cell("s390x")
FOUR = list(dict.fromkeys(map(cells.cell, ("x86_64", "arm64", "armhf", "s390x"))))
NOTHING = {"repro/nothing.sh": "exit 0"}


def oracle(folder, files):
    shutil.copytree(SAMPLES / "project", folder, dirs_exist_ok=True)
    return initialised(folder, files)


def initialised(folder, files):
    assert cells.xrepro("init", cwd=cells.write(folder, files)).returncode == 0
    return folder


def package(name, version, *, requires=(), before=""):
    """A project with a backend of its own, so that it needs nothing from an index. `before` runs in the backend."""
    backend = (SAMPLES / "backend.py").read_text()
    project = f'[project]\nname = "{name}"\nversion = "{version}"\ndependencies = {list(requires)}\n'
    system = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    files = {"pyproject.toml": system + project, "backend.py": f"{before}\n{backend}"}
    return files | {f"{name}.py": f"VERSION = '{version}'", "PKG-INFO": f"Name: {name}\nVersion: {version}\n"}


def put_wheel(index, name, version, requires=()):
    (index / name).mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(index / name / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", f"VERSION = '{version}'")
        about = f"{name}-{version}.dist-info"
        needs = "".join(f"Requires-Dist: {line}\n" for line in requires)
        wheel.writestr(f"{about}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}")
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{about}/RECORD", "")


def statuses(result):
    return {test["name"]: test["status"] for test in result["tests"]}


def places(frames):
    return [(frame["function"], frame["file"], frame["line"]) for frame in frames if frame["file"]]
