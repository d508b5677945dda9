"""The answer comes first."""

import json
import re
from dataclasses import replace

import cells
import pytest
from browsers import PLAIN_HOST
from page_runs import UNSIGNED, diagnosis, preset_run, red_night
from page_steps import box, everywhere, opened, texts
from playwright.sync_api import expect
from unit.reports.sample_runs import (
    ARM,
    ASSERTION,
    S390,
    SEGFAULT,
    X86,
    crashed,
    result,
    run_of,
)

from xrepro.model.explanation import Cause, Location
from xrepro.model.result import Selection
from xrepro.reports.history.compare import Baseline
from xrepro.store import dump_run
from xrepro.store.codec import encode

pytestmark = pytest.mark.xdist_group("page")


@everywhere
def test_a_diagnosis_leads_with_its_cause_and_line(show):
    page = show(*diagnosis())
    assert texts(page, "h1") == ["Cause: char-signedness, at src/decode.c:15"]
    expect(page.locator(".location .here")).to_contain_text("if (value < 0) return -1;")
    expect(page.locator(".location .here")).to_be_in_viewport()
    assert texts(page, ".location h3") == ["src/decode.c:15 in decode_value confirmed", "src/stack.c:41 suspected"]
    for part in ("plain char is unsigned there", "Write signed char.", "- {arch: arm64}"):
        assert part in page.inner_text("#diagnosis")
    assert texts(page, "#differences .badge") == ["exposed the bug", "passed", "not covered"]
    assert texts(page, "#grid .badge") == ["Xfailed", "✓passed", "Xfailed"]
    assert not re.search("surprise|unexpected", page.inner_text("body"))
    page.click(".cause a")
    expect(page.get_by_role("dialog")).to_contain_text(f"decode on {UNSIGNED}")


@pytest.mark.parametrize(
    ("fields", "heading"),
    [
        ({"reproduced": False}, "Likely cause: char-signedness, at src/decode.c:15"),
        ({"locations": (Location(file="a.c", line=1, evidence="?"),)}, "Cause: char-signedness, probably at a.c:1"),
        ({"status": "not-explained", "causes": ()}, "decode is not explained"),
        (
            {"causes": (Cause(factor="none", confirmed=False, text="?"),)},
            "decode fails on every platform that was tried",
        ),
    ],
)
def test_a_diagnosis_claims_no_more_than_it_found(show, fields, heading):
    run, found = diagnosis()
    page = show(run, replace(found, **fields))
    assert texts(page, "h1") == [heading]
    assert ("Only a checker objected" in page.inner_text("#diagnosis")) == ("reproduced" in fields)


def test_source_lines_lose_only_the_indentation_that_they_share(show):
    run, found = diagnosis()
    place = replace(found.locations[0], source={14: "\t\tdo {", 15: "\t\t\tstep();", 16: ""})
    page = show(run, replace(found, locations=(place,)))
    assert page.text_content(".location .source").split("\n") == ["    14  do {", ">   15  \tstep();", "    16  ", ""]
    mixed = replace(place, source={14: "    do {", 15: "\tstep();"})
    assert "15  \tstep();" in show(run, replace(found, locations=(mixed,))).text_content(".location .source")


def test_report_opens_an_explanation_of_0_2_0_and_passes_over_a_damaged_one(visit, folder):
    run, found = diagnosis()
    keys = ("format", "cell", "case", "status", "signature", "causes", "experiments", "notes", "seconds")
    (folder / "results.json").write_text(dump_run(run))
    (folder / "explanation.json").write_text(json.dumps({key: json.loads(encode(found))[key] for key in keys}))
    assert cells.xrepro("report", folder, cwd=folder).returncode == 0
    page = visit(folder)
    assert texts(page, "h1, .cause code") == ["Cause: char-signedness", "-fsigned-char"]
    (folder / "explanation.json").write_text("{")
    assert "passing over" in cells.xrepro("report", folder, cwd=folder).stderr
    assert texts(visit(folder), "h1") == ["2 surprises"]


def test_each_difference_of_a_preset_shows_what_it_did(show):
    page = show(preset_run())
    assert "Reproduced by: char is unsigned" in page.inner_text("#differences summary")
    assert texts(page, "#differences .badge") == ["exposed the bug", "passed", "not covered"]
    page.locator("#differences a").first.click()
    expect(page.get_by_role("dialog")).to_contain_text(f"decode on {ARM}")


@everywhere
def test_new_failures_lead_and_fixed_ones_are_listed(show):
    page = show(red_night())
    assert texts(page, "h1") == ["13 surprises, 2 new or changed"]
    assert texts(page, "#changes a") == [f"merge on {ARM}", f"zip on {X86}", f"trim on {X86}", f"trim on {ARM}"]
    assert texts(page, ".finding[open] > summary .change") == ["+new", "+new"]
    assert texts(page, ".finding > summary .change")[:3] == ["+new", "+new", "still-failing"]
    new, old, fixed = box(page, "merge", ARM), box(page, "merge", X86), box(page, "trim", X86)
    assert [each.inner_text() for each in (new, old, fixed)] == [
        "X+ unexpected, new",
        "X unexpected",
        "✓\u2212 ok, fixed",
    ]
    assert len({each.evaluate("(node) => getComputedStyle(node).backgroundColor") for each in (new, old, fixed)}) == 3


def test_the_strip_of_recent_runs(show):
    nights = [run_of(result(ARM, "deep-nesting")), run_of(result(S390)), run_of(crashed(ARM))]
    baseline = Baseline([replace(night, id=f"night-{number}") for number, night in enumerate(nights)])
    strip = opened(show(baseline.compare(run_of(crashed(ARM)))), "deep-nesting").locator(".strip span")
    assert strip.all_inner_texts() == ["✓", "-", "X", "X"]
    assert strip.first.get_attribute("aria-label") == "night-0: ok"


@pytest.mark.parametrize("earlier", [[], [replace(run_of(result(S390)), id="other")]], ids=["empty", "unrelated"])
def test_a_baseline_that_compares_nothing_says_so(show, earlier):
    page = show(Baseline(earlier).compare(run_of(result())))
    assert "so nothing was compared" in page.inner_text("#notices")
    expect(page.locator("#changes")).to_be_hidden()


def test_an_interrupted_run_says_what_never_ran(show):
    planned = Selection(planned={X86: ("smoke", "slow"), ARM: ("smoke", "slow")})
    page = show(run_of(result(X86), interrupted=True, selection=planned))
    assert texts(page, "#notices :is(summary, p)") == [
        "3 planned results never ran",
        f"{X86}: slow",
        f"{ARM}: smoke, slow",
    ]


def test_a_run_like_a_machine_is_headed_by_its_answer(show):
    run = preset_run()
    assert texts(show(run), "h1.bad") == ["Reproduced by: char is unsigned"]
    passing = replace(run, results=run.results[:1], differences=run.differences[:2])
    assert texts(show(passing), "h1.plain") == ["Not reproduced. Not tried: memory accesses are reordered"]
    other = replace(run.differences[1], case="encode")
    both = replace(run, differences=(*run.differences, other))
    assert texts(show(both), "h1") == ["Reproduced in 1 of 2 cases, by: char is unsigned"]


@pytest.mark.slow
def test_a_masked_difference_names_only_a_cell_that_ran(visit, tmp_path):
    (tmp_path / "bug.c").write_text("int main(void) { return 3; }")
    ran = cells.run(tmp_path, "bug.c", "--like", "graviton", command="try")
    page = visit(ran.folder)
    assert texts(page, "h1") == ["It fails, but no difference of the machine is to blame"]
    said = "\n".join(texts(page, "#differences .row"))
    assert "not to blame" in said
    assert "it also fails on x86_64 Linux" in said
    assert set(re.findall(r"debian[\w-]+", said)) <= {each["cell"] for each in ran.results}


@pytest.mark.parametrize("scheme", ["http"])
@pytest.mark.parametrize(("host", "is_secure"), [("127.0.0.1", True), (PLAIN_HOST, False)])
def test_the_answer_of_a_diagnosis_is_copied_as_markdown(show, folder, host, is_secure):
    run, found = diagnosis()
    page = show(run, found)
    page.goto(page.url.replace("127.0.0.1", host))
    assert page.evaluate("isSecureContext") == is_secure
    page.get_by_role("button", name="Copy the answer").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    page.press("#search", "Control+V")
    expect(page.locator("#search")).to_have_value(found.answer)
    assert page.get_attribute("#diagnosis .links a", "href") == "./explanation.md"
    assert texts(page, "footer a")[-1] == "explanation.md"
    assert "surprise" not in (folder / "summary.md").read_text()


def test_a_changed_or_fixed_result_says_what_the_failure_was(show):
    before = replace(run_of(crashed(ARM, crash=SEGFAULT), crashed(X86)), id="yesterday")
    page = show(Baseline([before]).compare(run_of(crashed(ARM), result(X86, "deep-nesting"))))
    assert texts(page, "#changes small code") == [SEGFAULT.signature, ASSERTION.signature]
    expect(opened(page, "deep-nesting", ARM)).to_contain_text(f"Failed before with{SEGFAULT.signature}")
