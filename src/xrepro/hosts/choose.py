"""Picks the host for a cell, from what the cell needs and what this machine has."""

from collections.abc import Iterator

from xrepro.controller.cache import Cache
from xrepro.controller.hardware import native_arch, runs_natively
from xrepro.controller.once import Once
from xrepro.errors import Unavailable
from xrepro.hosts.contract import Host, JobRunner, Needs
from xrepro.hosts.limits import read_limits
from xrepro.hosts.local import Local
from xrepro.hosts.macos_survey import NO_JITTER
from xrepro.hosts.sandbox import Sandbox
from xrepro.model.cell import Cell
from xrepro.model.hosting import Via
from xrepro.model.matrix import Matrix


def require_possible(cell: Cell) -> None:
    """Refuses the combinations that no machine could run."""
    names = {trait.name for trait in cell.traits}
    reasons = []
    if cell.os.arches and cell.arch.name not in cell.os.arches:
        reasons.append(f"there is no {cell.os.name} for {cell.arch.name}")
    if cell.toolchain.libc == "musl" and cell.target.is_apple:
        reasons.append("there is no musl for macOS")
    if cell.target.is_mac_model:
        reasons += _beyond_the_mac_model(cell)
    if cell.toolchain.libc == "musl" and cell.sanitizers:
        reasons.append("Debian has no sanitizer runtime for musl")
    if cell.profile.families and cell.toolchain.family not in cell.profile.families:
        reasons.append(f"{cell.profile.name} needs the toolchain {' or '.join(cell.profile.families)}")
    for trait in cell.traits:
        if trait.arches and cell.arch.name not in trait.arches:
            reasons.append(f"{trait.name} exists only on {', '.join(trait.arches)}")
        if trait.rule_off and not cell.target.is_mac_model:
            reasons.append(f"{trait.name} switches off a rule of macmodel, which {cell.os.name} does not have")
        if trait.needs == "macos" and cell.os.kind not in ("macos", "host"):
            reasons.append(f"{trait.name} exists only on macOS")
        if trait.holds_threads and cell.os.kind == "macos":
            reasons.append(NO_JITTER)
        if trait.families and cell.toolchain.family not in trait.families:
            reasons.append(f"{trait.name} needs the toolchain {' or '.join(trait.families)}")
        if trait.links_code and (cell.os.kind == "macos" or cell.toolchain.libc == "musl"):
            reasons.append(f"{trait.name} is a model for Linux with glibc")
        reasons += [f"{trait.name} contradicts {other}" for other in trait.conflicts if other in names]
    if len(tracers := [trait.name for trait in cell.traits if trait.under]) > 1:
        reasons.append(f"a program can run under one tracer, not {' and '.join(tracers)}")
    if len(processors := [trait.name for trait in cell.traits if trait.cpu]) > 1:
        reasons.append(f"{processors[0]} contradicts {processors[1]}, since a cell has one kind of processor")
    if reasons:
        raise Unavailable("impossible", reasons[0])


def _beyond_the_mac_model(cell: Cell) -> Iterator[str]:
    if cell.toolchain.family != "clang":
        yield f"{cell.os.name} builds with clang, and has no {cell.toolchain.name}"
    if cell.sanitizers:
        yield f"{cell.os.name} has no sanitizer runtime. Use that profile on Linux, or on a real Mac."
    for trait in cell.traits:
        if trait.links_code or trait.under or trait.launcher or trait.needs in ("vm", "kernel"):
            yield f"{trait.name} works on Linux programs, and those of {cell.os.name} are a Mac's"


class Hosts:
    def __init__(self, matrix: Matrix, cache: Cache, via: Via | None = None) -> None:
        read_limits()  # a bad setting is refused before any work
        self._matrix, self._cache, self._via = matrix, cache, via
        self._once = Once()
        self._opened: list[Host] = []

    def choose(self, cell: Cell, needs: Needs) -> tuple[Via, Host]:
        """The first host that can run the cell. If none can, the reason is that of the preferred one."""
        require_possible(cell)
        refusals = []
        for via in self.candidates(cell):
            try:
                _require_traits(via, cell, needs)
                host = self.host(via)
                host.check(cell, needs)
                return via, host
            except Unavailable as refusal:
                refusals.append(refusal)
        raise refusals[0]

    def prepare(self, cell: Cell, needs: Needs) -> JobRunner:
        return self._once((cell, needs), lambda: self.choose(cell, needs)[1].prepare(cell, needs))

    def host(self, via: Via) -> Host:
        return self._once(via, lambda: self._open(via))

    def close(self) -> None:
        for host in self._opened:
            host.close()

    def candidates(self, cell: Cell) -> tuple[Via, ...]:
        """The case has no say, since it may be a stranger's and some hosts do not isolate it."""
        rule = self._matrix.host_rule(cell)
        if chosen := self._via or rule.via:
            return (chosen,)
        if cell.os.kind == "group" or rule.group:
            return ("ssh",)
        if cell.os.kind in ("host", "macos"):
            return ("local",)
        if cell.target.is_mac_model:
            return ("sandbox",)
        asked = {trait.needs for trait in cell.traits}
        native = runs_natively(cell.arch, native_arch())
        if "vm" in asked or ("kernel" in asked and not native) or (cell.target.processor and native):
            return ("vm",)
        return ("docker",) if cell.os.kind == "image" else ("sandbox", "docker")

    def _open(self, via: Via) -> Host:
        """Most runs need only the sandbox, so the larger hosts are loaded on demand."""
        host: Host
        if via == "sandbox":
            emulate = self._matrix.compile == "emulated"
            host = Sandbox(self._cache, network=self._matrix.network, emulate_compiler=emulate)
        elif via == "local":
            host = Local(self._cache)
        elif via == "docker":
            from xrepro.hosts.docker import Docker

            host = Docker(self._matrix, self._cache, asked_for=self._via == "docker")
        elif via == "ssh":
            from xrepro.hosts.ssh import Ssh

            host = Ssh(self._matrix, self._cache)
        else:
            from xrepro.hosts.vm.host import Vm

            host = Vm(self._matrix, self._cache)
        self._opened.append(host)
        return host


def _require_traits(via: Via, cell: Cell, needs: Needs) -> None:
    if cell.target.is_mac_model and via != "sandbox":
        raise Unavailable(
            "no-host",
            f"{cell.os.name} runs only in the sandbox, and not through {via}. On a Mac, use the system macos.",
        )
    if needs.labels and via != "ssh":
        raise Unavailable(
            "no-host",
            f"the case needs a host labelled {', '.join(needs.labels)}, and an ssh host would not isolate it. "
            "If you trust the case, give --via ssh, or give the cell `via: ssh` under `hosts` in matrix.yml.",
        )
    for trait in cell.traits:
        if trait.needs == "vm" and via != "vm":
            raise Unavailable("no-host", f"{trait.name} needs a virtual machine, which {via} is not")
        emulated = via in ("sandbox", "docker") and not runs_natively(cell.arch, native_arch())
        if trait.needs == "kernel" and emulated:
            raise Unavailable("no-host", f"{trait.name} cannot hold under qemu-user; it needs the vm host")
        if trait.cpu and not emulated and via != "vm":
            raise Unavailable("no-host", f"{trait.name} needs QEMU, and {via} would use the real processor")
        if trait.native_only and emulated:
            raise Unavailable("no-host", f"{trait.name} does not work under qemu-user; it needs real {cell.arch.name}")
