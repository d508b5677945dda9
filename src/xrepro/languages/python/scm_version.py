"""The version of a package whose backend would ask git. A build has no repository, so variables give the answer."""

import re
from collections.abc import Callable
from pathlib import Path

from packaging.version import InvalidVersion, Version

from xrepro.languages.python.project_files import text_of

_UNTAGGED = "0.1.dev0"
_ALWAYS = ("SETUPTOOLS_SCM_PRETEND_VERSION", "PDM_BUILD_SCM_VERSION")
# By what shows that a project uses the tool.
_VARIABLES = {
    r"setuptools[-_]scm|hatch[-_]vcs|flit[-_]scm|vcs[-_]versioning": "SETUPTOOLS_SCM_PRETEND_VERSION",
    r"""source\s*=\s*["']scm""": "PDM_BUILD_SCM_VERSION",
    r"uv-dynamic-versioning": "UV_DYNAMIC_VERSIONING_BYPASS",
    r"poetry-dynamic-versioning": "POETRY_DYNAMIC_VERSIONING_BYPASS",
}

Describe = Callable[[str], str | None]  # what `git describe` says, given a glob for the tags


def version_variables(folder: Path, describe: Describe) -> dict[str, str]:
    if (folder / "PKG-INFO").is_file():  # an sdist states its version
        return {}
    settings = "\n".join(text_of(folder, name) for name in ("pyproject.toml", "setup.py", "setup.cfg"))
    variables = dict.fromkeys(_ALWAYS, _UNTAGGED)
    if used := [name for sign, name in _VARIABLES.items() if re.search(sign, settings)]:
        own_tags = re.search(r"""--match[\s=,\\"']+([^\s\\"']+)""", settings)
        archived = re.search(r"(?m)^describe-name: *([^$\s]+)", text_of(folder, ".git_archival.txt"))
        version = _version(archived[1] if archived else describe(own_tags[1] if own_tags else "*[0-9]*") or "")
        variables |= dict.fromkeys(used, version.partition("+")[0] if "no-local-version" in settings else version)
    return variables


def _version(described: str) -> str:
    """After a tag, it is a development release of the next version, as in setuptools-scm's default scheme."""
    after = re.fullmatch(r"(.*)-(\d+)-(g[0-9a-f]+)", described)
    tag, distance, commit = after.groups() if after else (described, "0", "")
    try:
        version = Version(re.sub(r"^(.*?[-/_@])??(?=[vV]?\d)", "", tag))
    except InvalidVersion:
        return _UNTAGGED
    if distance == "0":
        return str(version)
    if version.is_devrelease:
        following = version.public.partition(".dev")[0]
    else:
        following = re.sub(r"\d+$", lambda last: str(int(last[0]) + 1), version.public)
    return f"{following}.dev{distance}+{commit}"
