"""Lays a cell's layers over one another, as the root that builds see and the one that reproducers see."""

import re
from collections.abc import Iterable
from pathlib import Path

from xrepro.distributions.debian.cell_layers import CellLayers
from xrepro.distributions.debian.unpack import DebianLayer
from xrepro.distributions.package_managers import package_names, tool_programs
from xrepro.distributions.roots.layer import Layer
from xrepro.distributions.roots.layout import Layout, Link, Text, merged, nodes_of
from xrepro.distributions.roots.paths import NATIVE_SHELL, PRIVATE, USER_ID, WORK
from xrepro.model.platform import Arch

_NEVER_NATIVE = ("usr/bin/uname", "usr/bin/arch")  # they tell a build what it is being built for
_BINUTILS = "addr2line ar as c++filt ld ld.bfd nm objcopy objdump ranlib readelf size strings"
_PROGRAMS = ("usr/bin/", "usr/sbin/")
_ACCOUNTS = {"passwd": f"xrepro:x:{USER_ID}:{USER_ID}::/tmp/home:/bin/bash\n", "group": f"xrepro:x:{USER_ID}:\n"}
_FILES = {
    "etc/hosts": "127.0.0.1 localhost xrepro\n::1 localhost\n",
    "etc/resolv.conf": "",
    "etc/hostname": "xrepro\n",
    "etc/machine-id": f"{b'xrepro'.hex():0>32}\n",
    "etc/shells": "/bin/sh\n/bin/bash\n",
    "etc/timezone": "Etc/UTC\n",
}


def plain_layout(layers: Iterable[Layer]) -> Layout:
    """Packages of one architecture, with the few files that their scripts would have made."""
    layout = Layout()
    for layer in layers:
        layout.add(layer.tree)
    nodes = layout.nodes
    for name in ("dev", "proc", "sys/devices/system/cpu", "tmp", "var/tmp", "run", "usr/local/bin", WORK[1:]):
        nodes.setdefault(name, None)
    for name, content in _FILES.items():
        nodes.setdefault(name, Text(content.encode()))
    for name, ours in _ACCOUNTS.items():
        # Debian's standard accounts, which maintainer scripts take for granted.
        if isinstance(master := nodes.get(f"usr/share/base-passwd/{name}.master"), str):
            nodes.setdefault(f"etc/{name}", Text(Path(master).read_bytes() + ours.encode()))
    nodes.setdefault("usr/bin/awk", Link("mawk"))
    nodes.setdefault("usr/bin/which", Link("which.debianutils"))
    return layout


def cell_layout(layers: CellLayers, configured: Path | None, for_builds: bool) -> Layout:
    """`configured` holds the target's packages after their scripts have run, where that was needed."""
    layout = plain_layout([] if configured else [*layers.target, *filter(None, [layers.extra])])
    if configured:
        layout.add(configured)
    add_system_data(layout, layers.data)
    for layer in layers.interpreters:
        layout.add(layer.tree, replace=False)
    if layers.arch.cross_only:
        _move_in_cross_libraries(layout, layers)
    elif layers.is_cross:
        add_native_side(layout, layers, with_programs=for_builds)
    for layer in layers.tools:
        _add_tool(layout, layers, layer, replace=for_builds)
    for layer in layers.compiler:
        layout.add(layer.tree, only=lambda name: name.startswith("usr/") and not _misleads(layers, name))
    _link_compiler(layout, layers)
    for toolchain in layers.toolchains:
        toolchain.add_to(layout, for_builds=for_builds)
    layout.nodes[NATIVE_SHELL[1:]] = file_in(layers.builder_base, "usr/bin/dash")
    return layout


def add_system_data(layout: Layout, data: Layer) -> None:
    """With what the packages' scripts would have made."""
    layout.add(data.tree, replace=False, only=lambda name: not name.startswith(_PROGRAMS))
    authorities = sorted(data.tree.glob("usr/share/ca-certificates/*/*.crt"))
    layout.nodes.setdefault("etc/ssl/certs/ca-certificates.crt", Text(b"\n".join(map(Path.read_bytes, authorities))))
    layout.nodes.setdefault("etc/localtime", Link("/usr/share/zoneinfo/Etc/UTC"))
    layout.nodes.setdefault("etc/mtab", Link("../proc/self/mounts"))
    if switch := layout.nodes.get("usr/share/libc-bin/nsswitch.conf"):
        layout.nodes.setdefault("etc/nsswitch.conf", switch)


def debugger_layout(root: Path, gdb: Layer) -> Layout:
    layout = Layout()
    layout.add(root)
    for layer in gdb.stack:
        layout.add(layer.tree, replace=False, only=lambda name: not name.startswith(("usr/bin/", "usr/include/")))
    layout.add(gdb.tree, only=lambda name: name == "usr/bin/gdb-multiarch")
    return layout


def add_native_side(layout: Layout, layers: CellLayers, *, with_programs: bool) -> None:
    """Multiarch keeps the two sets of libraries apart, so only the named programs change."""
    base = layers.builder_base
    packages = package_names(["native-programs"], "apt", "root") if with_programs else []
    programs = {merged(name) for package in packages for name in base.files_of(package)}.difference(_NEVER_NATIVE)
    layout.add(
        base.tree,
        only=lambda name: _is_runtime(layers.builder, name) or (name in programs and name.startswith(_PROGRAMS)),
    )


def _move_in_cross_libraries(layout: Layout, layers: CellLayers) -> None:
    """In a root of the builder's own packages, the cross libraries go where the target's own would be."""
    nodes, arch, builder = layout.nodes, layers.arch, layers.builder
    libraries = (f"usr/lib/{builder.multiarch}/", f"usr/lib/gcc/{builder.triplet}")
    # The kernel's headers suit every architecture, and after Debian 13 the cross ones are links to them.
    kernel = {name.split("/")[3] for name in layers.builder_base.files_of("linux-libc-dev")} - {builder.multiarch}
    for name in [*nodes]:
        is_header = name.startswith("usr/include/") and name.split("/")[2] not in kernel
        if is_header or (name.startswith(libraries) and not _is_runtime(builder, name)):
            del nodes[name]
    for name in [*nodes]:
        if found := re.fullmatch(rf"usr/{arch.triplet}/(lib|lib64|include)/([^/]+)", name):
            folder, file = found.groups()
            if re.fullmatch(r"ld[^/]*\.so\.\d", file) or folder == "include":
                nodes.setdefault(f"usr/{folder}/{file}", Link(f"/{name}"))
            if folder == "lib":
                nodes[f"usr/lib/{arch.multiarch}/{file}"] = Link(f"/{name}")
    script = Path(__file__).with_name("uname.sh.in").read_text(encoding="utf-8")
    nodes[f"{PRIVATE}/uname"] = nodes["usr/bin/uname"]
    nodes.update(dict.fromkeys(_NEVER_NATIVE, Text(script.replace("@MACHINE@", arch.machines[0]).encode(), 0o755)))


def _is_runtime(arch: Arch, name: str) -> bool:
    if name.startswith(f"usr/lib/{arch.multiarch}/"):
        return not name.endswith((".a", ".o", ".pc"))
    return bool(re.fullmatch(r"usr/lib(64)?/ld[^/]*\.so\.\d", name))


def _misleads(layers: CellLayers, name: str) -> bool:
    """Headers and compilers for the builder's own architecture, which a cross build must not find."""
    builder = layers.builder.triplet
    return layers.is_cross and name.startswith(("usr/include/", f"usr/lib/gcc/{builder}", f"usr/bin/{builder}"))


def _add_tool(layout: Layout, layers: CellLayers, layer: DebianLayer, *, replace: bool) -> None:
    """A native build tool. The interpreters under it stay private, since a project must find the target's."""
    nodes = layout.nodes
    owned = layer.versions.keys() & {*package_names(tool_programs(), "apt", "root"), "m4"}
    programs = {merged(name) for package in owned for name in layer.files_of(package)}
    for name, node in nodes_of(layer.tree):
        if name.startswith(_PROGRAMS) and layers.is_cross:
            if re.fullmatch(r"usr/bin/python3\.\d+", name):
                nodes[f"{PRIVATE}/python3"] = node
            elif name in programs and isinstance(node, str) and (replace or name not in nodes):
                nodes[name] = _on_native_interpreter(Path(node), layers.arch)
        else:
            nodes.setdefault(name, node)
    nodes[f"{PRIVATE}/perl"] = file_in(layers.builder_base, "usr/bin/perl")
    for name in layout.children("usr/bin"):
        if versioned := re.fullmatch(r"(automake|aclocal)-[\d.]+", name):
            nodes[f"usr/bin/{versioned[1]}"] = Link(name)


def _on_native_interpreter(program: Path, arch: Arch) -> str | Text:
    if program.name == "meson":
        launcher = Path(__file__).with_name("meson.py.in").read_text(encoding="utf-8")
        launcher = launcher.replace("@MACHINE@", arch.machines[0]).replace("@BYTE_ORDER@", arch.byte_order)
        return Text(launcher.encode(), 0o755)
    with program.open("rb") as file:
        if re.match(rb"#! ?/usr/bin/perl\b", first := file.readline(200)):
            return Text(first.replace(b"/usr/bin/", f"/{PRIVATE}/".encode(), 1) + file.read(), 0o755)
    return str(program)


def _link_compiler(layout: Layout, layers: CellLayers) -> None:
    nodes, arch, version = layout.nodes, layers.arch, layers.gcc
    # Even a Makefile that names /usr/bin/gcc gets the wrapper that enforces the profile.
    for name in ("cc", "gcc", "clang", "c++", "g++", "clang++", "cpp", "strip"):
        nodes[f"usr/bin/{name}"] = Link(f"{WORK}/kit/bin/{name}")
    if own_version := re.search(r"(gcc|llvm)-(\d+)", layers.cc[0]):
        for name in ("gcc", "g++") if own_version[1] == "gcc" else ("clang", "clang++"):
            nodes[f"usr/bin/{name}-{own_version[2]}"] = Link(name)
    for name in _BINUTILS.split():
        nodes[f"usr/bin/{name}"] = Link(f"{arch.triplet}-{name}")
    for name in ("gcc-ar", "gcc-nm", "gcc-ranlib", "gcov"):
        if f"usr/bin/{arch.triplet}-{name}-{version}" in nodes:
            nodes[f"usr/bin/{name}"] = Link(f"{arch.triplet}-{name}-{version}")
    cross, own = f"usr/lib/gcc-cross/{arch.triplet}/{version}", f"usr/lib/gcc/{arch.triplet}/{version}"
    if cross in nodes and not arch.cross_only:
        for name in layout.children(own):
            nodes.setdefault(f"{cross}/{name}", Link(f"/{own}/{name}"))
        nodes[f"usr/{arch.triplet}/include/c++/{version}"] = Link(f"/usr/include/c++/{version}")
        nodes[f"usr/include/c++/{version}/{arch.triplet}"] = Link(f"/usr/include/{arch.multiarch}/c++/{version}")


def file_in(layer: Layer, name: str) -> str:
    """The file in a layer, which on Debian 12 may still be outside /usr."""
    path = layer.tree / name
    return str(path if path.exists() else layer.tree / name.removeprefix("usr/"))
