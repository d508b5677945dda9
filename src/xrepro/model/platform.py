"""The values of the five axes. The built-in ones are data, in `xrepro/platforms`."""

from dataclasses import dataclass, field, replace
from typing import Literal

from xrepro.model.preset import Preset

ALL_RULES = "rules"  # so the trait no_rules switches them all off
ByteOrder = Literal["little", "big"]
OperatingSystemName = Literal["linux", "macos", "macmodel"]


@dataclass(frozen=True, kw_only=True)
class Packages:
    apt: tuple[str, ...] = ()
    brew: tuple[str, ...] = ()
    dnf: tuple[str, ...] = ()
    apk: tuple[str, ...] = ()

    def __add__(self, other: "Packages") -> "Packages":
        return Packages(**{name: tuple(sorted({*mine, *getattr(other, name)})) for name, mine in vars(self).items()})


@dataclass(frozen=True, kw_only=True)
class Arch:
    name: str
    aliases: tuple[str, ...] = ()
    debian: str
    triplet: str
    rust: str  # Rust's name for it, with Linux and glibc
    conda: str = ""  # conda-forge's, if it has packages for it
    multiarch: str  # the folder under /usr/lib
    musl: str  # the same for musl
    machines: tuple[str, ...]  # what `uname -m` may print; the usual one first
    elf_machine: int
    byte_order: ByteOrder
    word_size: int
    char_signed: bool
    qemu: str
    runs_on: tuple[str, ...] = ()  # other architectures that run this one without an emulator
    cross_only: bool = False  # distributions have its compiler and C library, and no other package
    qemu_cpu: str = ""
    cpu_option: str = "-mcpu"  # how C compilers are told of the processor
    usual_cpu: str = ""  # their name for one that QEMU and the VM can stand for. Empty: the architecture's oldest.
    musl_flags: tuple[str, ...] = ()
    unwind_packages: tuple[str, ...] = ()  # without which gdb cannot find its way out of the C library
    qemu_pc: str = ""  # qemu-user's name for the program counter
    qemu_notes: dict[int, tuple[str, ...]] = field(default_factory=dict, hash=False)  # and for a core's registers


@dataclass(frozen=True, kw_only=True)
class Machine:
    """What qemu-system needs to boot an architecture."""

    package: str
    board: tuple[str, ...]
    cpu: str  # without KVM
    console: str
    kernels: dict[int, str]  # Debian's package for each page size, the usual one first
    processors: int = 2
    megabytes: int = 2048
    reloads_kernel: bool = True  # -kernel adds a boot ROM, without which a saved guest would not restore


@dataclass(frozen=True, kw_only=True)
class System:
    name: str
    aliases: tuple[str, ...] = ()
    kind: str  # a distribution's name, such as "debian", or one of "macos", "host", "image" and "group"
    operating_system: OperatingSystemName = "linux"  # a host that finds a Mac behind `host` or a group corrects it
    suite: str | None = None  # the distribution's code name for the release
    version: str | None = None
    arches: tuple[str, ...] = ()  # empty means any
    compilers: dict[str, int] = field(default_factory=dict)  # the default version of each family, where it is fixed
    cpu: str = ""  # QEMU's model of the processor, unless a trait gives another
    on_request: bool = False  # never tried in place of another release, or for comparison
    replaces: tuple[str, ...] = ()  # names of traits that stand for this system
    includes: tuple[str, ...] = ()  # traits whose effect it has without them
    image: str | None = None
    group: str | None = None

    def is_release_of(self, kind: str) -> bool:
        """The Mac model has the kind and version of the release that its root is made from, and is not that release."""
        return self.kind == kind and self.operating_system != "macmodel"


@dataclass(frozen=True, kw_only=True)
class Toolchain:
    name: str
    aliases: tuple[str, ...] = ()
    family: Literal["gcc", "clang"] = "gcc"  # a toolchain that is not C still gets gcc
    version: int | None = None
    libc: Literal["system", "musl"] = "system"
    language: str = ""  # in rust1.94, "rust"
    language_version: str = ""  # and "1.94"
    plain: "Toolchain | None" = None  # and gcc
    url: str | None = None
    sha256: str | None = None
    conda: tuple[str, ...] = ()  # packages from conda-forge
    env: dict[str, str] = field(default_factory=dict)
    packages: Packages = Packages()

    def with_language(self, language: str, version: str) -> "Toolchain":
        """This C compiler beside a version of Rust, Go or Python, as in clang_python3.12. gcc goes without saying."""
        if not language:
            return self
        name = f"{self.name}_{language}{version}".removeprefix("gcc_")
        return replace(self, name=name, aliases=(), language=language, language_version=version, plain=self)

    @property
    def commands(self) -> tuple[str, str]:
        """What a machine's own C and C++ compilers are called. musl has no C++."""
        if self.libc == "musl":
            return "musl-gcc", ""
        suffix = f"-{self.version}" if self.version else ""
        return f"{self.family}{suffix}", f"{'g++' if self.family == 'gcc' else 'clang++'}{suffix}"


@dataclass(frozen=True, kw_only=True)
class Profile:
    name: str
    aliases: tuple[str, ...] = ()
    cflags: str = ""
    assertions: bool | None = None  # None leaves NDEBUG to the project
    env: dict[str, str] = field(default_factory=dict)
    slowdown: float = 1
    checks: str = ""  # this and the rest are as in a trait
    finds: tuple[str, ...] = ()
    code: tuple[str, ...] = ()
    families: tuple[str, ...] = ()
    instruments_all: bool = False  # it cannot check a program of which some part was built without it

    @property
    def links_code(self) -> bool:
        return bool(self.code)


@dataclass(frozen=True, kw_only=True)
class Trait:
    name: str
    aliases: tuple[str, ...] = ()
    cflags: str = ""
    env: dict[str, str] = field(default_factory=dict)
    packages: Packages = Packages()
    under: str = ""  # the tracer, as a command prefix
    attach: str = ""  # the same, to be followed by a pid
    under_emulated: str = ""  # replaces `under` where qemu-user runs the program
    needs: Literal["vm", "kernel", "macos"] | None = None  # "kernel": hardware or a VM, but not qemu-user
    as_root: bool = False  # in the VM, where that is harmless
    guest_tools: tuple[str, ...] = ()  # packages from the kernel's release, which the VM puts in /xrepro/tools
    launcher: str = ""  # a C program of xrepro's that sets the trait up and starts each reproducer
    native_only: bool = False  # cannot work under qemu-user
    arches: tuple[str, ...] = ()  # empty means any
    conflicts: tuple[str, ...] = ()
    claims: dict[str, bool | int | str] = field(default_factory=dict)  # facts that the probe must measure
    slowdown: float = 1
    cpu: str = ""  # QEMU's model of the processor that runs the programs
    cpu_name: str = ""  # the compilers' name for it, where that is not QEMU's
    checks: str = ""  # what it looks for, if it is a checker, whose findings are not reproductions
    finds: tuple[str, ...] = ()  # the kinds of crash that are those findings
    models: str = ""  # what of another machine it imitates, for results to say so
    code: tuple[str, ...] = ()  # folders of platforms/traits, which every program of the cell is built with
    rule_off: str = ""  # the rule of the Mac model that it switches off, in runs and not in builds
    holds_threads: bool = False  # the supervisor does, so it changes no build
    handles_faults: bool = False  # its code causes and handles faults, which are not the program's
    families: tuple[str, ...] = ()  # the compilers that it works with; empty means any
    portable_code: bool = False  # builds take none of the code that is written for a named processor or a Mac
    only_linked: bool = False  # its code needs no C compiler's help, and so serves any language

    @property
    def links_code(self) -> bool:
        """A processor's code is only its probe."""
        return bool(self.code) and not self.cpu


def switch_of(rule: str) -> Trait:
    return Trait(name=f"no_{rule}", rule_off=rule)


@dataclass(frozen=True, kw_only=True)
class Catalog:
    """Every value that the axes can take, by canonical name."""

    systems: dict[str, System]
    arches: dict[str, Arch]
    toolchains: dict[str, Toolchain]  # versions such as `gcc12` are derived, not listed
    profiles: dict[str, Profile]
    traits: dict[str, Trait]
    trait_sets: dict[str, tuple[str, ...]]  # one name for several traits
    presets: dict[str, Preset] = field(default_factory=dict)
