"""Merging, over any way of splitting a run."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xrepro.errors import UsageError
from xrepro.model.result import Result, Run, Selection
from xrepro.store import dump_run, load_run
from xrepro.store.merge import merge_runs

seeded = settings(derandomize=True, deadline=None, max_examples=30, database=None)
ENDINGS = [("pass", "ok"), ("crash", "unexpected"), ("hang", "reproduced"), ("skipped", "skipped"), ("error", "error")]
SHARDS = 3
keys = st.tuples(st.sampled_from(["a", "b", "c"]), st.sampled_from(["x", "l'été", 'y ",\n]}']))
dealt = st.dictionaries(keys, st.tuples(st.sampled_from(ENDINGS), st.integers(1, SHARDS)), min_size=1)


def result(key, ending):
    return Result(cell=key[0], case=key[1], outcome=ending[0], verdict=ending[1])


def save(folder, run):
    folder.mkdir()
    (folder / "results.json").write_text(dump_run(run))
    return folder


def write_shards(root, work):
    planned = {cell: tuple(case for other, case in sorted(work) if other == cell) for cell, _ in sorted(work)}
    folders = {}
    for number in range(1, SHARDS + 1):
        results = tuple(result(key, ending) for key, (ending, shard) in work.items() if shard == number)
        selection = Selection(shard=(number, SHARDS), planned=planned)
        folders[number] = save(root / str(number), Run(selection=selection, results=results))
    return folders


@seeded
@given(dealt, st.lists(st.integers(1, SHARDS), min_size=1, unique=True))
def test_each_result_comes_back_or_is_an_error_in_the_plan_s_order(work, arrived):
    with tempfile.TemporaryDirectory() as root:
        folders = write_shards(Path(root), work)
        merged = merge_runs([folders[number] for number in arrived], Path(root, "out")).run
    assert [(found.cell, found.case) for found in merged.results] == sorted(work)
    for found in merged.results:
        ending, shard = work[found.cell, found.case]
        if shard in arrived:
            assert found == result((found.cell, found.case), ending)
        else:
            assert found.verdict == "error"
            assert f"shard {shard}/{SHARDS} is missing" in found.reason
            assert merged.exit_code != 0


@seeded
@given(dealt, st.permutations(range(1, SHARDS + 1)))
def test_merging_in_two_steps_equals_merging_at_once(work, order):
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        folders = write_shards(root, work)
        parts = [folders[number] for number in order]
        first = save(root / "first", merge_runs(parts[:2], root / "out").run)
        twice, once = merge_runs([first, parts[2]], root / "out").run, merge_runs(parts, root / "out").run
    assert twice.results == once.results


def test_the_layout_of_results_json_does_not_count(tmp_path):
    run = Run(results=tuple(result(("a", case), ENDINGS[0]) for case in "xyz"))
    file = save(tmp_path / "run", run) / "results.json"
    text = file.read_text()
    for written in (text, json.dumps(json.loads(text), indent=2), text.replace("\n", "\r\n"), f"\ufeff{text}\n"):
        file.write_text(written)
        assert load_run(file.parent) == run
    for damaged in (text[:-3], text + "x", text.replace("},\n", "}\n", 1), text.replace("}\n]", "},\n]")):
        file.write_text(damaged)
        with pytest.raises(UsageError, match="is damaged"):
            load_run(file.parent)
