"""The reasoning alone, on faults that are hard to make for real. A rule stands in for the cells."""

from collections import Counter
from itertools import cycle
from types import SimpleNamespace
from typing import get_args

import pytest
from markdown_it import MarkdownIt

from xrepro.config import parse_cell
from xrepro.controller.hardware import native_arch
from xrepro.diagnosis.causes.changes import changed, parse_changes
from xrepro.diagnosis.causes.conclusion import Basis
from xrepro.diagnosis.causes.experiments import Experiments
from xrepro.diagnosis.causes.explain_failure import explain_failure
from xrepro.diagnosis.causes.factors import factor_table
from xrepro.diagnosis.causes.last_resorts import other_architecture
from xrepro.diagnosis.causes.sentences import templates
from xrepro.engine.task import TaskRunner
from xrepro.engine.trials import Trials
from xrepro.errors import UsageError
from xrepro.languages.table import C
from xrepro.model.case import Case
from xrepro.model.matrix import Matrix, Task
from xrepro.model.result import Result
from xrepro.platforms import builtin_catalog
from xrepro.readers.signatures.failures import of_exit
from xrepro.reports.explanation import as_markdown, as_text

pytestmark = pytest.mark.skipif(native_arch().name != "x86_64", reason="the rules are those of an x86_64 machine")
CATALOG = builtin_catalog()


def has(cell, name):
    return any(trait.name == name for trait in cell.traits)


def is_unsigned(cell):
    return has(cell, "uchar") or not (has(cell, "schar") or cell.arch.char_signed)


@pytest.fixture
def runs():
    return Counter()


@pytest.fixture
def explain(monkeypatch, tmp_path, runs):
    def explain(where, fails, lacks=lambda cell: False, name="case", mentions=False, failure="fail"):
        def run(_, task):
            runs[task.cell] += task.repeat
            cell, status = task.cell, int(fails(task.cell))
            if lacks(cell):
                return Result(cell=cell.id, case=name, outcome="error", verdict="error", reason="no | <b>mirror</b>")
            in_vm, outcome = any(trait.needs == "vm" for trait in cell.traits), failure if status else "pass"
            return Result(
                cell=cell.id,
                case=name,
                outcome=outcome,
                verdict="ok",
                failure=of_exit("exit status 1", None, "", "") if status else None,
                runs=task.repeat,
                counts={outcome: task.repeat},
                via="vm" if in_vm else "sandbox",
                execution="qemu-system" if in_vm else "native" if "86" in cell.arch.name else "qemu-user",
                platform={"char_signed": not is_unsigned(cell), "page_size": 16384 if has(cell, "page16k") else 4096},
            )

        monkeypatch.setattr(TaskRunner, "run", run)
        monkeypatch.setattr(Experiments, "is_installed", lambda *_: True)
        task = Task(parse_cell(where, CATALOG), Case(name=name, path=tmp_path, run="true"))
        matrix = Matrix(path=None, catalog=CATALOG, cells=(), cases=())
        monkeypatch.setattr(Experiments, "sources", SimpleNamespace(mention=lambda *_, **__: mentions))
        monkeypatch.setattr(Experiments, "language", C)
        folder = SimpleNamespace(path=tmp_path, record=lambda _: None)
        experiments = Experiments(
            matrix, task, None, folder, Trials(None, folder), jobs=1, command=[], flags=[], say=lambda _: None
        )
        return explain_failure(experiments, locates=False)

    return explain


def causes(found):
    return [(cause.factor, cause.confirmed) for cause in found.causes]


@pytest.mark.parametrize(
    ("where", "fails", "expected"),
    [
        ("debian13-arm64-gcc-debug", lambda c: c.arch.name == "arm64", [("architecture", False)]),
        ("debian13-armhf-gcc-debug", lambda c: c.arch.name == "armhf", [("architecture", False)]),
        ("debian13-arm64-gcc-debug", lambda c: not c.arch.char_signed, [("architecture", False)]),
        ("debian13-i386-gcc-debug", lambda c: c.arch.name == "i386", [("architecture", False)]),
        ("debian13-arm64-gcc-debug", lambda c: c.arch.name == "arm64" and not has(c, "vm"), [("emulator", True)]),
        ("debian13-x86_64-gcc-debug", lambda c: c.arch.byte_order == "little", [("byte-order", False)]),
        ("debian13-arm64-gcc-debug-page16k", lambda c: has(c, "page16k"), [("page-size", True)]),
        ("debian13-arm64-gcc-debug-page16k", is_unsigned, [("char-signedness", True)]),
        ("debian13-arm64-gcc-debug-vm", lambda c: has(c, "vm"), [("os", True)]),
        ("debian13-x86_64-gcc-debug-uchar", is_unsigned, [("char-signedness", True)]),
        ("debian13-x86_64-gcc-debug", lambda c: c.profile.assertions, [("assertions", True)]),
        (
            "debian13-x86_64-gcc-debug",
            lambda c: c.os.name == "debian13" and c.toolchain.name != "gcc12",
            [("toolchain", True)],
        ),
        (
            "debian13-s390x-gcc-debug",
            lambda c: 1 if is_unsigned(c) else 2 * (c.arch.name == "s390x"),
            [("char-signedness", True)],
        ),
    ],
)
def test_causes(explain, where, fails, expected):
    assert causes(explain(where, fails)) == expected


@pytest.mark.parametrize(
    ("where", "fails", "factor"),
    [
        ("debian13-i386-gcc-debug", lambda c: c.arch.name == "i386" and not has(c, "x_time64"), "time-size"),
        ("debian13-armhf-gcc-debug", lambda c: c.arch.name == "armhf" or has(c, "x_align8"), "struct-layout"),
        ("debian13-armhf-gcc-debug", lambda c: c.arch.name == "armhf" or has(c, "x_double64"), "long-double"),
    ],
)
def test_causes_that_are_tried_only_if_the_source_mentions_them(explain, where, fails, factor):
    assert causes(explain(where, fails, mentions=True)) == [(factor, True)]
    assert causes(explain(where, fails)) == [("architecture", False)]


def comes_and_goes(on, off):
    """Fails in any cell for `on` batches of runs, passes for `off`, and so on."""
    turns = cycle([True] * on + [False] * off)
    return lambda _: next(turns)


@pytest.mark.parametrize(
    "where",
    [
        "debian13-x86_64-gcc-debug",
        *(
            pytest.param(f"debian13-{each}", marks=pytest.mark.slow)
            for each in ("arm64-clang-release", "i386-gcc-debug")
        ),
    ],
)
def test_a_failure_that_ends_or_returns_by_itself_has_no_cause(explain, where):
    found = [explain(where, comes_and_goes(on, off)) for on in range(2, 30) for off in (4, 9, 10_000)]
    assert {factor for each in found for factor, _ in causes(each)} <= {"none"}
    assert not any(each.remedy for each in found)
    assert any(each.comes_and_goes and "comes and goes" in each.answer for each in found)


@pytest.mark.parametrize("lucky_runs", [3, 6, 11])
@pytest.mark.parametrize("lucky_arch", ["arm64", "s390x"])
def test_an_architecture_that_passes_by_luck_is_no_cause(explain, runs, lucky_arch, lucky_runs):
    """One coin in 16 fails its first four runs, and is then taken for a failure that always comes."""
    found = explain("debian13-x86_64-gcc-debug", lambda cell: cell.arch.name != lucky_arch or runs[cell] > lucky_runs)
    assert (causes(found), found.comes_and_goes) == ([], True)


def test_a_pass_that_a_longer_trial_overturns_is_no_evidence(explain, runs, monkeypatch):
    def stages(failing):
        """In the order that they take in Go, where the longer trial comes after the comparison."""
        failing.arches.widen(["x86_64", "i386"])
        assert failing.arches.cells("pass")
        assert not failing.passes_with("x86_64")
        return other_architecture(failing)

    monkeypatch.setattr("xrepro.diagnosis.causes.explain_failure.find_causes", stages)
    found = explain("debian13-arm64-gcc-debug", lambda cell: cell.id != "debian13-x86_64-gcc-debug" or runs[cell] > 3)
    assert (causes(found), found.comes_and_goes) == ([], True)


def test_a_failure_that_ends_during_the_first_runs_gets_no_experiments(explain):
    found = explain("debian13-x86_64-gcc-debug", comes_and_goes(1, 10_000))
    assert found.comes_and_goes
    assert [each.name for each in found.experiments] == ["baseline", "baseline, again"]


def test_the_control_of_a_hang_costs_one_deadline(explain):
    def hangs_in(where):
        cells = []
        found = explain(where, lambda cell: cells.append(cell.id) or is_unsigned(cell), failure="hang")
        return causes(found), cells.count(where)

    assert hangs_in("debian13-arm64-gcc-debug") == ([("char-signedness", True)], 2 + 1)


def test_a_failure_under_any_emulator_is_not_put_down_to_the_architecture(explain):
    def is_emulated(cell):
        return "86" not in cell.arch.name or bool(cell.target.processor)

    assert causes(explain("debian13-arm64-gcc-debug", is_emulated)) == [("emulator", True)]
    assert causes(explain("debian13-arm64-gcc-debug", is_emulated, mentions=True)) == [("timing", False)]


@pytest.mark.parametrize("arch", ["arm64", "s390x"])
def test_one_architecture_alone_supports_no_remedy(explain, arch):
    found = explain(f"debian13-{arch}-gcc-debug", lambda cell: cell.arch.name == arch)
    assert ([cause.confirmed for cause in found.causes], found.remedy) == ([False], None)


def test_a_fault_in_the_code_for_processors_without_sse_is_not_put_down_to_x87(explain):
    def lacks_the_macro(cell):
        return cell.arch.name != "x86_64" and not has(cell, "x_sse2")

    def uses_x87(cell):
        return has(cell, "x_x87") or (cell.arch.name == "i386" and "-mfpmath=sse" not in cell.flags)

    assert causes(explain("debian13-i386-gcc-debug", lacks_the_macro)) == [("architecture", False)]
    assert causes(explain("debian13-i386-gcc-debug", uses_x87)) == [("x87-precision", True)]


def test_a_compiler_that_only_hides_a_fault_is_not_confirmed(explain):
    found = explain("debian13-armhf-gcc-debug", lambda c: c.arch.name == "armhf" and c.toolchain.name == "gcc")
    assert causes(found) == [("toolchain", False)]
    assert found.causes[0].text == (
        "Perhaps fails because it is built with gcc. It passes there with the system's clang. "
        "It also passes on x86_64 with the same compiler, so the other may only hide a fault."
    )
    assert found.answer.endswith("The likely reason is that it is built with gcc.")


def test_one_architectures_failed_build_fits_no_pattern(explain):
    def fails(cell):
        return cell.arch.name == "s390x"

    assert causes(explain("debian13-s390x-gcc-debug", fails)) == [("byte-order", False)]
    assert causes(explain("debian13-s390x-gcc-debug", fails, failure="build-failed")) == [("platform-code", False)]


def test_a_pass_on_another_release_is_not_put_down_to_the_architecture(explain):
    def lacks(cell):
        return (cell.os.name, cell.arch.name) == ("debian13", "s390x")

    found = explain("debian13-x86_64-gcc-debug", lambda cell: cell.os.name == "debian13", lacks)
    assert causes(found) == [("os", True)]


def test_what_could_not_be_tried_is_no_cure(explain):
    found = explain("debian13-arm64-gcc-debug", lambda _: True, lambda cell: cell.id != "debian13-arm64-gcc-debug")
    assert (found.status, found.causes) == ("not-explained", ())


def test_names_and_reasons_stay_text(explain):
    found = explain("debian13-arm64-gcc-debug", lambda _: True, lambda cell: bool(cell.traits), "<b>`\x1b[2J")
    page = MarkdownIt("commonmark").enable("table").render(as_markdown(found))
    assert "<b>" not in page
    assert "no | &lt;b&gt;mirror" in page
    assert "\x1b" not in as_text(found)


def test_every_basis_has_its_wording():
    assert set(get_args(Basis)) == templates()["reasoning"].keys() >= templates()["because"].keys()


def test_every_change_that_a_factor_names_exists():
    named = {name for factor in factor_table().factors for name in (factor.cure, factor.provoke) if name}
    assert named <= factor_table().changes.keys()
    assert not factor_table().changes.keys() & {*CATALOG.arches, *CATALOG.systems}


@pytest.mark.parametrize(
    ("where", "changes", "expected"),
    [
        ("debian13-arm64-gcc-debug-page16k", "page4k", "debian13-arm64-gcc-debug-vm"),
        ("debian13-arm64-gcc-debug-wx", "nowx", "debian13-arm64-gcc-debug-vm"),
        ("debian13-x86_64-gcc-debug-wx", "nowx", "debian13-x86_64-gcc-debug"),
        ("debian13-arm64-gcc-debug-applelike", "page4k", "debian13-arm64-gcc-debug-schar-wx"),
        ("debian13-arm64-gcc-release-uchar", "asserts + SCHAR", "debian13-arm64-gcc-optdebug-schar"),
    ],
)
def test_a_change_alters_one_thing(where, changes, expected):
    assert changed(parse_cell(where, CATALOG), parse_changes(changes), CATALOG).id == expected


def test_a_misspelt_experiment_gets_its_nearest():
    with pytest.raises(UsageError, match="Did you mean 'noalias'"):
        changed(parse_cell("debian13-arm64-gcc-debug", CATALOG), ("noalais",), CATALOG)
