"""The virtual environment that a project is built and run in."""

import re
import shlex
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from xrepro.controller.file_trees import file_digest, tree_digest, walk
from xrepro.errors import Unavailable
from xrepro.hosts.contract import Share
from xrepro.languages.dependencies import Dependencies, IndexSettings, Step, Steps
from xrepro.languages.python import hashes, installed, requirements
from xrepro.languages.python.core_frames import LAYOUT
from xrepro.languages.python.packages import PythonPackages, read_metadata, with_crates
from xrepro.languages.python.programs import script
from xrepro.languages.python.project_files import (
    is_built,
    package_file,
    table,
    test_runner,
    test_sources,
    toml_of,
    unittest_start,
)
from xrepro.languages.python.resolution import Resolution, marker_values
from xrepro.languages.python.upgrade import with_newer_package
from xrepro.toolchains.demands import Demand, require


def make_environment(source: Path | None, steps: Steps) -> Dependencies:
    is_package = bool(source and package_file(source))
    packages = PythonPackages(steps)
    packages.shares = _bytecode(packages)
    shares, env = list(packages.shares), dict(packages.env)
    wanted, others, install = _of_case(packages), list[Share](), ""
    if source and is_package:
        others, project = _of_project(source, packages, wanted)
        shares, env, install = [*shares, *project.shares], {**env, **project.env}, project.set_up
    elif wanted:
        others = [_install(packages, _with_case_options(requirements.Wishes(wanted), steps))]
    wheels = packages.built.get("packages", [])
    may_compile = is_package or steps.case.project or any(installed.compiled_package(each.path) for each in wheels)
    if steps.cell.sanitizers and not may_compile:
        raise Unavailable("impossible", f"{steps.cell.id} checks compiled code, and this Python case builds none")
    interpreter = packages.python.executable
    if linked := _linked_interpreter(packages):
        shares.append(linked)
        interpreter = f"{steps.place(linked)}/python3"
    env |= {
        "VIRTUAL_ENV": "$TREE/.venv",
        "PATH": f"$TREE/.venv/bin:{steps.ask('printenv PATH')}",
        "PIP_NO_INDEX": "1",
        "PIP_NO_BUILD_ISOLATION": "0",  # pip reads this one the other way round
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        LAYOUT: _frame_layout(packages),
    }
    set_up = f'rm -rf "$VIRTUAL_ENV"; xrepro-venv "$VIRTUAL_ENV" {shlex.join([interpreter, *map(steps.place, others)])}'
    upgrade = steps.case.upgrade
    upgraded_to = installed.version_of(upgrade.package.name, others[0].path) if upgrade and others else None
    shares += [*others, *wheels]
    return Dependencies(tuple(shares), env, set_up + install, upgraded_to=upgraded_to)


def _install(packages: PythonPackages, wishes: requirements.Wishes) -> Share:
    usual = partial(packages.install, "packages", "the Python packages", wishes)
    if not (upgrade := packages.steps.case.upgrade):
        return usual()
    others = installed.packages_in(usual().path) if upgrade.builds else []
    return packages.install("packages", f"a newer {upgrade.package.name}", with_newer_package(wishes, upgrade, others))


def _of_project(source: Path, packages: PythonPackages, wanted: list[str]) -> tuple[list[Share], Dependencies]:
    """The environments that the project's own is joined to, and all else that its build needs."""
    steps, unpatched = packages.steps, source
    source, on_source = _patched(source, steps)
    _require_python(packages, str(table(toml_of(source), "project").get("requires-python", "")))

    @cache
    def backend(path: str) -> Step:
        step = replace(on_source, command=f"cd ./{shlex.quote(path)}", what="the project" if path == "." else path)
        if path == "." and _is_declarative(source):  # so an edit of the code needs no new answers
            step = replace(step, key=file_digest(source / "pyproject.toml"))
        return packages.backend(source / path, with_crates(step, source, path, steps), unpatched)

    @cache
    def metadata(path: str) -> requirements.Metadata:
        if (source / path).is_file():
            return read_metadata(source / path)
        static = requirements.static_metadata(source / path)
        return static or read_metadata(packages.run_hook(backend(path), "metadata").path)

    def wheel(path: str) -> Share:
        if (source / path).is_file():
            return steps.build(replace(on_source, command=f'cp ./{shlex.quote(path)} "$OUT"'))
        return packages.run_hook(backend(path), "wheel")

    _require_python(packages, metadata(".").python)
    runner = test_runner(source)
    if runner:
        tests = "\n".join(text for _, text in test_sources(source))
        wanted = [*wanted, *requirements.for_tests(source, metadata("."), tests), *["pytest"] * (runner == "pytest")]
    found = Resolution(source, marker_values(steps.cell.target, packages.python.version), metadata)
    found.add([f"{requirements.UNNAMED} @ .", *wanted])
    found.add_overrides()
    wishes = _with_case_options(replace(found.for_pip(), from_source=requirements.from_source(source)), steps)
    others = [_install(packages, wishes)] if found.lines else []

    env, shares = {"XREPRO_TEST_RUNNER": runner or "unittest"}, list[Share]()
    if runner == "unittest":
        env["XREPRO_TEST_START"] = unittest_start(source) or "."
    if is_built(source):  # its requirements come last, for commands such as `python setup.py build_ext`
        *shares, build_packages = backend(".").shares[len(packages.shares) :]
        env, others = {**backend(".").env, **env}, [*others, build_packages]
    paths = [path for path, extra in found.local if path != "." and not extra and is_built(source / path)]
    wheels = [replace(wheel(path), name=f"local-{number}", mode="read") for number, path in enumerate(paths)]
    pip = '\nxrepro-native-python "$VIRTUAL_ENV" -m pip install --no-deps --ignore-installed'
    install = "".join(f"{pip} {shlex.quote(steps.place(each))}/*.whl" for each in wheels)
    return others, Dependencies((*shares, *wheels), env, install)


def _with_case_options(wishes: requirements.Wishes, steps: Steps) -> requirements.Wishes:
    case = steps.case
    return replace(
        wishes,
        from_source=[*wishes.from_source, *requirements.from_source(case.path), *case.from_source],
        hashes=[*wishes.hashes, *hashes.of_requirements(case.path)],
    )


def _of_case(packages: PythonPackages) -> list[str]:
    case = packages.steps.case
    lines = requirements.requirements_file(case.path, "requirements.txt")
    wanted = [line for line in lines if requirements.name_of(line) != requirements.UNNAMED]
    wanted += ["pytest"] * bool(re.search(r"(?<![\w./-])pytest(?!\S)", case.run or ""))
    if case.program and case.program.endswith(".py"):
        script = case.path / case.program if case.path.is_dir() else case.path
        inline = requirements.of_script(script.read_text(errors="replace"))
        require(Demand("python", inline.python, "the script's requires-python"), packages.python.version)
        wanted += inline.requirements
    return wanted


def _patched(source: Path, steps: Steps) -> tuple[Path, Step]:
    """The source as the patches leave it, and a step on it for asking its backend."""
    key = tree_digest(source, [name for name, _ in walk(source)])
    step = Step(name="metadata", key=key, command=":", what="the project", with_source=True)
    if steps.case.project and steps.case.project.patches:
        source = steps.build(replace(step, command='cp -pR . "$OUT"', what="the patched source", any_cell=True)).path
    return source, step


def _is_declarative(source: Path) -> bool:
    """Whether pyproject.toml alone decides the backend's answers. Code, such as a setup.py, may read any file."""
    system = table(toml_of(source), "build-system")
    is_plain = system.get("build-backend") in ("setuptools.build_meta", "flit_core.buildapi")
    has_more = "backend-path" in system or any((source / name).exists() for name in ("setup.py", "setup.cfg"))
    return is_plain and not has_more and requirements.static_metadata(source) is not None


def _require_python(packages: PythonPackages, specifiers: str) -> None:
    require(Demand("python", specifiers, "the project's requires-python"), packages.python.version)


def _bytecode(packages: PythonPackages) -> tuple[Share, ...]:
    """Bytecode suits every architecture, so it is made as a fetch is: once for all the cells of a system."""
    if not (folders := packages.python.uncompiled):
        return ()
    command = (
        f'PYTHONPYCACHEPREFIX="$OUT" xrepro-native-python {Path(packages.python.executable).parents[1]} '
        f"-m compileall -qq -f --invalidation-mode checked-hash -x '/tests?/' {folders}"
    )
    step = Step(name="bytecode", key=packages.python.version, command=command, what="Python's own bytecode")
    return (packages.steps.fetch(step, IndexSettings),)


def _linked_interpreter(packages: PythonPackages) -> Share | None:
    cell, python = packages.steps.cell, packages.python
    # What only rewrites the sources, for a diagnosis, need not be loaded before the extension is.
    if not (cell.sanitizers or any(trait.links_code and "each_source" not in trait.code for trait in cell.traits)):
        return None
    if not python.link:
        raise Unavailable("impossible", "only on Linux can xrepro load a sanitizer or a trait into Python")
    command = f"cc -I{python.include} -o \"$OUT/python3\" -x c - -x none {python.link} <<'EOF'\n{script('python.c')}EOF"
    return packages.steps.build(Step(name="interpreter", key="", command=command, what="Python's main program"))


def _frame_layout(packages: PythonPackages) -> str:
    """Empty for a Python whose headers are not as layout.c expects."""
    compile_it = f"cc -I{packages.python.include} -x c - -o \"$program\" 2>/dev/null <<'EOF'\n{script('layout.c')}EOF"
    return packages.steps.ask(f'program=$(mktemp); set +e\n{compile_it}\n"$program" 2>/dev/null; rm "$program"')
