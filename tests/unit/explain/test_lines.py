"""The parts of finding a line that need no cell."""

import subprocess
from types import SimpleNamespace

from elftools.elf.elffile import ELFFile
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from xrepro.diagnosis.causes.factors import factor_table
from xrepro.diagnosis.lines.flag_bisect import Function, fewest
from xrepro.diagnosis.lines.line_tables import compiled_lines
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


def test_a_damaged_program_among_a_projects_files_is_passed_over(tmp_path):
    (tmp_path / "a.c").write_text("int main(void) {\n    return 0;\n}\n")
    subprocess.run(["cc", "-g", "a.c", "-o", "sound"], cwd=tmp_path, check=True)
    program = (tmp_path / "sound").read_bytes()
    (tmp_path / "cut").write_bytes(program[:200])
    with (tmp_path / "sound").open("rb") as file:
        table = ELFFile(file).get_section_by_name(".debug_abbrev")
    start, size = table["sh_offset"], table["sh_size"]
    (tmp_path / "blanked").write_bytes(program[:start] + bytes(size) + program[start + size :])
    trees = {f"{tmp_path}/": tmp_path}
    assert Line("a.c", 2) in compiled_lines(SimpleNamespace(trees=trees, dependencies=()), Sources(trees))
