"""A home, and the options that run a command as its owner, who is not root."""

import contextlib
import os
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

NOBODY = 65534


def exposing(paths, spare):
    """Shell that swaps each closed folder above these paths for an open one that holds only them."""
    paths = sorted({Path(path).resolve() for path in paths if Path(path).exists()})
    closed = {
        path: above
        for path in paths
        if (above := next((p for p in reversed(path.parents) if not p.stat().st_mode & 0o001), None))
    }
    commands = []
    for number, path in enumerate(closed):
        commands += [["mkdir", "-p", f"{spare}/{number}"], ["mount", "-n", "--rbind", path, f"{spare}/{number}"]]
    commands += [["mount", "-n", "-t", "tmpfs", "-o", "mode=755", "none", top] for top in set(closed.values())]
    for number, path in enumerate(closed):
        commands += [["mkdir", "-p", path], ["mount", "-n", "--rbind", f"{spare}/{number}", path]]
    return "".join(shlex.join(map(str, command)) + "\n" for command in commands)


@contextlib.contextmanager
def account(*readable):
    """The user can also read Python, the given paths and the folder above the home."""
    top = Path(tempfile.mkdtemp(prefix="xrepro-user-", dir="/tmp"))
    top.chmod(0o755)
    home, prefix = top / "home", []
    home.mkdir()
    if os.getuid() == 0:
        (top / "spare").mkdir()
        os.chown(home, NOBODY, NOBODY)
        script = exposing([sys.base_prefix, *readable], top / "spare") + 'exec "$@"'
        prefix = ["unshare", "--mount", "sh", "-ec", script, "sh"]
        prefix += ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups", "--no-new-privs"]
    cache = home / "Zoë's cache, no. 1"
    env = {"HOME": str(home), "XREPRO_CACHE": str(cache), "TMPDIR": str(home), "PATH": "/usr/bin:/bin"}
    try:
        yield home, {"prefix": prefix, "env": env}
    finally:
        shutil.rmtree(top)
