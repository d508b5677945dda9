"""scripts/setup.sh, on a pretended machine whose tools only record what they are asked to change."""

import shutil
import subprocess
import sys

import cells
import pytest

TOOLS = {
    "id": 'echo "${USER_ID:-1000}"',
    "uname": 'echo "${SYSTEM:-Linux}"',
    "sudo": 'printf "sudo " >>"$LOG"; exec "$@"',
    "apt-get": 'echo "apt-get $*" >>"$LOG"; [ "$1" != "$APT_FAILS" ]',
    "tee": 'read -r rule; echo "tee $1 $2 ${rule%%:M:*}" >>"$LOG"',
    "dpkg-query": 'case " $MISSING " in *" $3 "*) exit 1 ;; esac; printf installed',
    "sysctl": """
        if [ "$1" = -w ]; then echo "sysctl $*" >>"$LOG"; : >"$LOG.allowed"
        elif [ "$2" = "${RESTRICTED%=*}" ]; then echo "${RESTRICTED#*=}"; else exit 1; fi""",
    "unshare": """
        case "$*" in *binfmt_misc*) [ -z "$OLD_KERNEL" ] || exit 1 ;; esac
        [ -z "$RESTRICTED" ] || [ -e "$LOG.allowed" ]""",
    "python3": f'case "$2" in *ensurepip*) [ -z "$MISSING" ] ;; *) exec "{sys.executable}" "$@" ;; esac',
}
UPDATE = "sudo apt-get update -qq"
INSTALL = "sudo apt-get install -qq --no-install-recommends"


@pytest.fixture
def set_up(tmp_path):
    def run(target, without=(), **machine):
        cells.write(tmp_path, {"log": ""})
        for name in TOOLS.keys() - set(without):
            cells.write(tmp_path, {name: f"#!/bin/sh\n{TOOLS[name]}\n"})
            (tmp_path / name).chmod(0o755)
        for name in ("dirname", "env", "sed"):
            (tmp_path / name).symlink_to(shutil.which(name))
        env = {"PATH": str(tmp_path), "LOG": str(tmp_path / "log"), **machine}
        script = cells.REPOSITORY / "scripts/setup.sh"
        done = subprocess.run(["/bin/sh", script, target], env=env, capture_output=True, text=True, timeout=60)
        return done.returncode, (tmp_path / "log").read_text().splitlines(), done.stdout + done.stderr

    return run


@pytest.mark.parametrize("target", ["python", "run", "test", "slow", "machines", "bench"])
def test_a_ready_machine_is_left_alone(set_up, target):
    assert set_up(target) == (0, [], "")


@pytest.mark.parametrize(("target", "packages"), [("run", ["mmdebstrap"]), ("test", ["mmdebstrap", "shellcheck"])])
def test_only_what_the_target_lacks_is_installed_and_named(set_up, target, packages):
    status, changes, said = set_up(target, MISSING="mmdebstrap shellcheck")
    assert status == 0
    assert [change for change in changes if change != UPDATE] == [f"{INSTALL} {name}" for name in packages]
    assert all(name in said for name in packages)


@pytest.mark.parametrize(("target", "changes"), [("test", []), ("machines", [UPDATE, f"{INSTALL} qemu-system-arm"])])
def test_only_the_other_machines_need_a_system_emulator(set_up, target, changes):
    assert set_up(target, MISSING="qemu-system-arm")[1] == changes


@pytest.mark.parametrize(("target", "changes"), [("test", []), ("slow", [UPDATE, f"{INSTALL} firefox-esr"])])
def test_only_the_slow_tests_want_firefox_and_they_go_on_without_it(set_up, target, changes):
    assert set_up(target, MISSING="firefox-esr", APT_FAILS="install")[:2] == (0, changes)


def test_root_needs_no_sudo(set_up):
    changes = set_up("run", without=["sudo"], USER_ID="0", MISSING="bubblewrap")[1]
    assert [f"sudo {change}" for change in changes] == [UPDATE, f"{INSTALL} bubblewrap"]


def test_without_sudo_the_command_that_installs_is_printed(set_up):
    status, changes, said = set_up("run", without=["sudo"], MISSING="bubblewrap")
    assert (status, changes) == (1, [])
    assert "apt-get install bubblewrap" in said


def test_another_distribution_is_told_what_to_install(set_up):
    status, changes, said = set_up("run", without=["apt-get", "dpkg-query"])
    assert (status, changes) == (0, [])
    assert "mmdebstrap" in said


@pytest.mark.parametrize(("step", "status"), [("update", 0), ("install", 1)])
def test_only_a_failed_installation_stops_make(set_up, step, status):
    assert set_up("run", MISSING="bubblewrap", APT_FAILS=step)[:2] == (status, [UPDATE, f"{INSTALL} bubblewrap"])


def test_venv_is_installed_for_the_python_in_use(set_up):
    package = f"python3.{sys.version_info.minor}-venv"
    assert set_up("python", MISSING=package)[1] == [UPDATE, f"{INSTALL} {package}"]


def test_ubuntus_restriction_is_lifted(set_up):
    setting = "kernel.apparmor_restrict_unprivileged_userns"
    assert set_up("run", RESTRICTED=f"{setting}=1")[:2] == (0, [f"sudo sysctl -w {setting}=0"])


def test_an_unknown_restriction_is_reported(set_up):
    _, changes, said = set_up("run", RESTRICTED="seccomp=1")
    assert changes == []
    assert "user namespaces do not work" in said


def test_an_old_kernel_gets_the_machines_own_emulators(set_up):
    loader = "sudo tee /etc/binfmt.d/xrepro-mach-o.conf /proc/sys/fs/binfmt_misc/register :xrepro-mach-o"
    changes = set_up("run", OLD_KERNEL="1", MISSING="qemu-user-static")[1]
    assert changes == [UPDATE, f"{INSTALL} qemu-user-static", loader]


def test_a_mac_is_left_alone(set_up):
    assert set_up("run", SYSTEM="Darwin", MISSING="bubblewrap") == (0, [], "")
