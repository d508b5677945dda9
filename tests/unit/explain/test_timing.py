"""A seed that fails again only by luck is hard to come by, so a rule stands in for the runs."""

from collections import Counter
from types import SimpleNamespace

import pytest

from xrepro.config import parse_cell
from xrepro.diagnosis.causes.experiments import Experiments
from xrepro.diagnosis.causes.sentences import UNSTEADY
from xrepro.diagnosis.causes.timing import Timing
from xrepro.diagnosis.causes.timing_search import Effort
from xrepro.model.case import Case
from xrepro.model.jitter import JitterPlan
from xrepro.model.matrix import Matrix, Task
from xrepro.model.result import Result
from xrepro.platforms import builtin_catalog
from xrepro.readers.signatures.failures import of_exit

CATALOG = builtin_catalog()
CELL = parse_cell("debian13-x86_64-gcc-debug", CATALOG)
ALWAYS = 10_000


@pytest.fixture
def explain(tmp_path):
    def explain(failing_runs, fails_later=lambda seed, run: False):
        """Each seed fails in its first so many runs. The seed None stands for no jitter."""
        counts = Counter()

        def result(cell, fails, seed=None):
            outcome, failure = ("fail", of_exit("exit status 1", None, "", "")) if fails else ("pass", None)
            return Result(
                cell=cell.id,
                case="bug",
                outcome=outcome,
                verdict="ok",
                failure=failure,
                runs=1,
                failures=int(fails),
                counts={outcome: 1},
                seed=seed,
                via="local",
                execution="native",
            )

        def batch(task, _):
            seed = task.case.jitter.seeds[0] if task.cell.has_jitter else None
            counts[seed] += 1
            fails = counts[seed] <= failing_runs.get(seed, 0) or fails_later(seed, counts[seed])
            return result(task.cell, fails, seed)

        case = Case(name="bug", path=tmp_path, run="true", jitter=JitterPlan(seeds=(1, 2, 3, 4)))
        builder = SimpleNamespace(prepare_cell=lambda *_: SimpleNamespace(environment=SimpleNamespace(slowdown=1)))
        experiments = Experiments(
            Matrix(path=None, catalog=CATALOG, cells=(), cases=()),
            Task(CELL, case),
            builder,
            SimpleNamespace(record=lambda _: None),
            SimpleNamespace(batch=batch, is_late=False),
            jobs=1,
            command=[],
            flags=[],
            say=lambda _: None,
        )
        return Timing(experiments, lambda _: ["xrepro"]).explain({CELL: result(CELL, False)}, Effort(4), locates=False)

    return explain


@pytest.mark.parametrize("lucky_runs", [1, 2, 3, 4])
def test_a_seed_that_fails_again_by_luck_does_not_end_the_search(explain, lucky_runs):
    found = explain({1: lucky_runs, 3: ALWAYS})
    assert [(cause.factor, cause.confirmed) for cause in found.causes] == [("timing", True)]
    assert "With the seed 3 it failed again in 10 of 10 runs" in found.answer


@pytest.mark.parametrize("lucky_runs", [1, 2, 3, 4])
def test_chance_is_not_blamed_while_only_runs_with_jitter_fail(explain, lucky_runs):
    found = explain({1: lucky_runs})
    assert (found.status, found.causes, found.reproduced) == ("not-explained", (), True)
    assert "cannot tell a race from chance" in found.answer and UNSTEADY not in found.answer
    assert "It failed in 1 of 4 runs" in found.notes[0]


@pytest.mark.parametrize("streak", [6, 7, 8])
def test_a_coin_that_falls_the_right_way_for_a_while_is_no_race(explain, streak):
    """The seed is found, fails twice more, and then has its streak while the cell without jitter passes."""
    found = explain({1: 3 + streak}, fails_later=lambda seed, run: run > streak and run % 2)
    assert (found.causes, found.locations, UNSTEADY in found.answer) == ((), (), True)


def test_a_failure_without_jitter_ends_the_search(explain):
    found = explain({None: 4, 1: 6, 3: ALWAYS})
    assert (found.causes, UNSTEADY in found.answer) == ((), True)
    assert [each.name for each in found.experiments] == ["jitter", "no jitter", "seed 1"]
