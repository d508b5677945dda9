"""The parts of finding a line that need no cell."""

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from xrepro.diagnosis.causes.factors import factor_table
from xrepro.diagnosis.lines.flag_bisect import Function, fewest
from xrepro.diagnosis.lines.sources import Line, Sources
from xrepro.diagnosis.lines.trace_file import read_trace
from xrepro.model.explanation import Explanation, Location
from xrepro.reports.explanation import as_markdown, as_summary

FUNCTIONS = [Function(f"{number // 5}.c", f"f{number}", ()) for number in range(23)]


@settings(derandomize=True, max_examples=40, database=None)
@given(st.sets(st.sampled_from(FUNCTIONS), min_size=1, max_size=3))
def test_bisecting_finds_just_the_functions_that_need_the_flag(needed):
    assert set(fewest(FUNCTIONS, [], lambda chosen: needed <= set(chosen))) == needed


def test_a_line_directive_leads_to_the_amalgamation_and_a_system_header_to_nothing(tmp_path):
    (tmp_path / "all.c").write_text('int a;\n#line 40 "part.c"\nint b;\nint c;\n')
    sources = Sources({"/xrepro/case/": tmp_path})
    assert sources.line("/xrepro/case/part.c", 41) == Line("all.c", 4)
    assert sources.around(Line("all.c", 4))[4] == "int c;"
    assert sources.line("/usr/include/all.c", 1) is None


def test_a_trace_that_the_program_has_spoilt_has_no_sites(tmp_path):
    (tmp_path / "trace").write_bytes(b"\xff" * 100)
    assert read_trace(tmp_path / "trace", "big").sites == {}


def test_source_and_names_stay_text():
    location = Location(
        file="<b>`.c", line=1, function="<i>", evidence="It gives <u> @you.", source={1: "```\x1b[2J <script>"}
    )
    found = Explanation(cell="cell", case="case", status="explained", locations=(location,), answer="See <s>.")
    page = MarkdownIt("commonmark").render(as_markdown(found))
    assert not any(tag in page for tag in ("<b>", "<i>", "<u>", "<s>", "<script>"))
    assert "&lt;script&gt;" in page
    assert "\x1b" not in as_summary(found)


def test_every_factor_has_a_remedy():
    assert {factor.name for factor in factor_table().factors} <= factor_table().guides.keys()
