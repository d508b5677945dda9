"""Runs inside gdb, and writes the stacks of a core's threads as JSON. $XREPRO_REQUEST says where."""

import json
import os
import re
from typing import Any

import gdb

ASSERTS = re.compile("assert_(fail|rtn)")
LOCK_TYPES = re.compile(r"pthread_mutex_t|mtx_t|std::[\w:]*mutex")
FRAMES = 64
THREADS = 512
THREADS_WITH_VALUES = 16
VALUES = 40
VALUE_LENGTH = 200
DEAD_WORDS = 1024  # of the stack below its pointer, where the calls that have returned left their marks


def formatted(value: Any, depth: int = 2) -> str:
    text = value.format_string(max_elements=48, max_depth=depth, repeat_threshold=8)
    return str(text) if len(text) <= VALUE_LENGTH else f"{text[:VALUE_LENGTH]}..."


def target_of(value: Any) -> str:
    """What a pointer points at. gdb itself shows a string or a function's name."""
    kind = value.type.strip_typedefs()
    if kind.code != gdb.TYPE_CODE_PTR or value.is_optimized_out or not int(value):
        return ""
    target = kind.target().strip_typedefs()
    if target.code in (gdb.TYPE_CODE_VOID, gdb.TYPE_CODE_FUNC) or not target.sizeof or '"' in str(value):
        return ""
    try:
        pointee = value.dereference()
        pointee.fetch_lazy()
        return f" -> {formatted(pointee)}"
    except gdb.error:
        return " -> <not readable>"


def text_of(symbol: Any, frame: Any) -> str:
    try:
        value = symbol.value(frame)
        if value.type.name == "string" and value.is_optimized_out:  # Go's, which would crash gdb
            return "<optimized out>"
        return formatted(value) + target_of(value)
    except (gdb.error, UnicodeError) as error:
        return f"<{error}>"[:VALUE_LENGTH]


def operands_of(expressions: list[str]) -> dict[str, str]:
    """Their values in the innermost caller of the C library's assertion function."""
    frame, found = gdb.newest_frame(), {}
    while frame and not ASSERTS.search(frame.name() or ""):
        frame = frame.older()
    while frame and ASSERTS.search(frame.name() or ""):
        frame = frame.older()
    for expression in expressions if frame else ():
        try:
            frame.select()
            # The program's macros could name gdb's own functions, one of which starts a shell.
            if not re.search(r"[$\"=]", gdb.execute(f"macro expand {expression}", to_string=True)):
                value = gdb.parse_and_eval(expression)
                if (text := formatted(value) + target_of(value)) != expression:  # not an enum's own name
                    found[expression] = text
        except (gdb.error, UnicodeError):
            continue
    return found


def values_of(frame: Any) -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, str]] = {"arguments": {}, "locals": {}}
    try:
        block = frame.block()
    except RuntimeError:
        return found
    while block and not block.is_static:
        for symbol in block:
            group = found["arguments" if symbol.is_argument else "locals"]
            wanted = (symbol.is_argument or symbol.is_variable) and not symbol.name.startswith("__")
            if wanted and symbol.name not in group and len(group) < VALUES:
                group[symbol.name] = text_of(symbol, frame)
        block = None if block.function else block.superblock
    return found


def module_of(pc: int) -> str | None:
    if library := gdb.solib_name(pc):
        return str(library)
    return str(gdb.current_progspace().filename) if in_executable(pc) else None


def in_executable(pc: int) -> bool:
    return not gdb.execute(f"info symbol {pc}", to_string=True).startswith("No symbol")


def is_in_libc(entry: dict[str, Any]) -> bool:
    return bool(re.search(r"/(libc\.so|ld[-6][^/]*\.so)[.\d]*$|/libsystem/dyld$", entry["module"] or ""))


def describe(frame: Any, with_values: bool) -> dict[str, Any]:
    place, pc = frame.find_sal(), frame.pc()
    entry: dict[str, Any] = {"function": frame.name(), "address": hex(pc), "module": module_of(pc)}
    if frame.type() == gdb.SIGTRAMP_FRAME or pc in globals()["SIGNAL_RETURNS"]:
        entry["function"] = "<signal handler called>"
    elif place.symtab and place.line:
        entry.update(
            path=os.path.normpath(place.symtab.fullname()),
            line=place.line,
            **(values_of(frame) if with_values and not is_in_libc(entry) else {}),
        )
    return entry


def stack_of(thread: Any, with_values: bool) -> dict[str, Any]:
    frames: list[dict[str, Any]] = []
    pointers: list[int] = []
    is_cut = False
    try:
        thread.switch()
        frame = gdb.newest_frame()
        while frame and len(frames) < FRAMES:
            frames.append(describe(frame, with_values))
            if len(pointers) < 2 and frame.type() != gdb.INLINE_FRAME:
                pointers.append(int(frame.read_register("sp").format_string(format="x"), 16))
            frame = frame.older()
        is_cut = frame is not None
    except (gdb.error, ValueError, OverflowError):
        pass  # a smashed stack ends here
    return {"id": thread.ptid[1], "frames": frames, "stack_pointers": pointers, "cut": is_cut}


def is_nowhere(entry: dict[str, Any]) -> bool:
    """Not even generated code is there."""
    if entry["function"] or entry["module"]:
        return False
    try:
        gdb.selected_inferior().read_memory(int(entry["address"], 16), 1)
    except (gdb.error, OverflowError):
        return True
    return False


def mend_overwritten(frames: list[dict[str, Any]]) -> bool:
    """Whether a return address was overwritten. Drops the frames beyond it, and adds the function that last ran."""
    for index, entry in enumerate(frames[1:], 1):
        if "line" in frames[index - 1] and not is_in_libc(frames[index - 1]) and is_nowhere(entry):
            del frames[index + 1 :]
            return int(entry["address"], 16) != 0
    if not frames or not is_nowhere(frames[0]):
        return False
    if any("line" in entry for entry in frames[1:2]):  # a call through a bad pointer leaves the callers whole
        return len(frames) == 2 and frames[1]["function"] != "main"
    frames[1:] = [returned] if (returned := function_that_returned(gdb.newest_frame())) else []
    return True


def function_that_returned(frame: Any) -> dict[str, Any] | None:
    """The last call that it made has left its return address just below the stack pointer."""
    architecture, word = frame.architecture(), frame.read_register("pc").type.sizeof
    words = gdb.lookup_type("unsigned long").pointer()
    # Where the stack pointer was restored from the stack too, another register may still point there.
    for register in ("sp", *(each.name for each in architecture.registers("general"))):
        try:
            top = int(frame.read_register(register).format_string(format="x"), 16) // word * word
            for slot in range(top - word, top - word * DEAD_WORDS, -word) if not globals()["is_in_a_file"](top) else ():
                if block := caller_at(int(gdb.Value(slot).cast(words).dereference()), architecture):
                    place = gdb.find_pc_line(block.end - 1)
                    path = os.path.normpath(place.symtab.fullname())
                    return {
                        "function": block.function.name,
                        "module": module_of(block.start),
                        "path": path,
                        "line": place.line,
                    }
        except (gdb.error, ValueError, OverflowError):
            continue
    return None


def caller_at(address: int, architecture: Any) -> Any:
    """The block of the program's function to blame, if this is a return address in one."""
    block = own_block(address - 1) if address > 0 else None
    if not block or address - 1 <= block.start:
        return None
    if architecture.name() == "aarch64":  # whose buffers lie above their own return address, and below the caller's
        called = re.match(r"bl\s+(0x\w+)", architecture.disassemble(address - 4)[0]["asm"])
        return (called and own_block(int(called[1], 16))) or block
    return block


def own_block(pc: int) -> Any:
    if is_in_libc({"module": gdb.solib_name(pc)}) or not gdb.find_pc_line(pc).symtab:
        return None
    block = gdb.block_for_pc(pc)
    while block and block.superblock and not block.superblock.is_static:
        block = block.superblock
    return block if block and block.function else None


def function_at(pc: int) -> str | None:
    try:
        block = gdb.block_for_pc(pc)
    except (RuntimeError, OverflowError):
        return None
    while block and not block.function:
        block = block.superblock
    return re.sub(r"(?<!\.)\(.*", "", block.function.name) if block else None


def variable_at(address: int) -> str | None:
    """The global that holds a lock, down to the lock itself, such as `accounts[1].lock`."""
    found = re.match(r"(.+?)(?: \+ (\d+))? in section", gdb.execute(f"info symbol {address}", to_string=True))
    if not found:
        return None
    name, offset = found[1], int(found[2] or 0)
    symbol = gdb.lookup_global_symbol(name) or gdb.lookup_static_symbol(name)
    if not symbol:  # such as a function's own static
        return f"{name}+{offset}" if offset else name
    kind = symbol.type
    while not LOCK_TYPES.fullmatch(kind.name or ""):
        kind = kind.strip_typedefs()
        fields = kind.fields() if kind.code == gdb.TYPE_CODE_STRUCT else []
        placed = [each for each in fields if getattr(each, "bitpos", None) is not None]  # unlike a static member
        fields = [each for each in placed if each.bitpos <= 8 * offset]
        if kind.code == gdb.TYPE_CODE_ARRAY and kind.target().sizeof:
            index, offset = divmod(offset, kind.target().sizeof)
            name, kind = f"{name}[{index}]", kind.target()
        elif fields:
            field = max(reversed(fields), key=lambda each: each.bitpos)
            name += f".{field.name}" if field.name and not field.is_base_class else ""
            offset, kind = offset - field.bitpos // 8, field.type
        else:
            break
    return name


def main() -> None:
    request = json.loads(os.environ["XREPRO_REQUEST"])
    threads = sorted(gdb.selected_inferior().threads(), key=lambda thread: thread.num)[:THREADS]
    stacks = [stack_of(thread, index < THREADS_WITH_VALUES) for index, thread in enumerate(threads)]
    if threads:
        threads[0].switch()
    overwritten = bool(stacks) and mend_overwritten(stacks[0]["frames"])
    if overwritten:
        stacks[0]["cut"] = False
    answer = {
        "threads": stacks,
        "overwritten": overwritten,
        "operands": operands_of(request["operands"]) if stacks and request["operands"] and not overwritten else {},
        "sampled": sorted({name for pc in request["samples"] if (name := function_at(pc))}),
        "variables": [(word, name) for word in request["words"] if (name := variable_at(word))],
    }
    with open(request["answer"], "w", encoding="utf-8") as file:  # noqa: PTH123 - pathlib is slow to import
        json.dump(answer, file)


main()
