"""The version that a Python build is given in place of its repository."""

import cells
import pytest

from xrepro.languages.python.scm_version import version_variables

PRETEND = "SETUPTOOLS_SCM_PRETEND_VERSION"
USES_IT = {"pyproject.toml": "[tool.setuptools_scm]"}


def never(tags):
    pytest.fail("git was asked")


@pytest.mark.parametrize(
    ("described", "version"),
    [
        ("v1.2.3", "1.2.3"),
        ("my-app2-1.0-rc1", "1.0rc1"),
        ("release/2.0-3-gabc", "2.1.dev3+gabc"),
        ("1.0rc1-2-gabc", "1.0rc2.dev2+gabc"),
        ("2.0.dev0-2-gabc", "2.0.dev2+gabc"),
        ("before-2nd-try", "0.1.dev0"),
        (None, "0.1.dev0"),
    ],
)
def test_a_tag_and_the_commits_after_it_make_the_version(tmp_path, described, version):
    assert version_variables(cells.write(tmp_path, USES_IT), lambda _: described)[PRETEND] == version


def test_the_project_chooses_its_tags_and_may_refuse_the_commits_name(tmp_path):
    settings = """
        [tool.setuptools_scm]
        git_describe_command = ["git", "describe", "--match", "b-v*"]
        local_scheme = "no-local-version"
        """
    found = version_variables(cells.write(tmp_path, {"pyproject.toml": settings}), {"b-v*": "b-v3.0-1-gabc"}.get)
    assert found[PRETEND] == "3.1.dev1"


@pytest.mark.parametrize(
    ("files", "version"),
    [
        ({"pyproject.toml": "project.version = '1'"}, "0.1.dev0"),
        (USES_IT | {"PKG-INFO": ""}, None),
        (USES_IT | {".git_archival.txt": "node: abc\ndescribe-name: v4.5\n"}, "4.5"),
    ],
)
def test_git_is_not_asked_where_the_source_has_the_answer(tmp_path, files, version):
    assert version_variables(cells.write(tmp_path, files), never).get(PRETEND) == version
