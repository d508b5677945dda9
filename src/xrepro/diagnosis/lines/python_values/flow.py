"""Goes through a failing run, and links each value that differs from the passing run's to those that made it so."""

from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal

from xrepro.diagnosis.lines.python_values.events import Event, Recording

_MOST_HANDED = 8
_NEAR = 200  # steps
State = Literal["agrees", "differs", "alone", "unknown"]  # `alone`: the passing run never comes there


@dataclass(eq=False, slots=True)
class Step:
    event: Event
    clock: int
    state: State
    twin: str | None  # its value in the passing run
    operands: list["Step"]
    causes: list["Step"] = field(default_factory=list)
    origin: Literal["", "sure", "unsure"] = ""  # whether it differs although its inputs agree, and all are known to
    effect: "Step | None" = None  # the read that shows it to have changed an object
    birth: "Step | None" = None  # where its object, or its layout of bytes, was first made
    calls_python: bool = False

    @property
    def is_off(self) -> bool:
        """Whether it is seen to differ, for another reason than chance."""
        return self.state in ("differs", "alone") and bool(self.causes or self.origin)

    @property
    def may_be_off(self) -> bool:
        """Also an object that looks the same, but was made or changed with something that differs."""
        return self.is_off or bool(self.causes and (self.state == "unknown" or "p" in self.event.marks))


def _is_copy(step: Step, of: Step) -> bool:
    return of.event.value == step.event.value and (of.twin == step.twin or None in (of.twin, step.twin))


def _put_there(step: Step) -> list[Step]:
    """For a value that comes out of an object or a container: where it went in. The rest may differ harmlessly."""
    near = [each for each in step.operands if each.may_be_off and each.event.value[:1] in "[({<"]
    for each in near:
        near += each.causes[: max(0, _NEAR - len(near))]
    return list(dict.fromkeys(each for each in near if each.is_off and _is_copy(step, each)))


@dataclass
class _Call:
    is_outermost: bool = False
    is_astray: bool = False  # it is in code that the passing run did not come to
    is_comparable: bool = True
    turn: Step | None = None  # its last branch that differed
    variables: dict[str, Step] = field(default_factory=dict)
    operands: dict[tuple[str, str], list[Step]] = field(default_factory=dict)  # by the site that will use them

    def waiting(self) -> list[Step]:
        return [step for steps in self.operands.values() for step in steps]


class Flow:
    def __init__(self, failing: Recording, passing: Recording, again: Recording) -> None:
        """What differs between the two passing runs, such as the time or an address, is left out."""
        self._twins = {event.key: event.value for event in passing.events}
        self._again = {event.key: event.value for event in again.events}
        self._busy = passing.busy
        self._calls: dict[int, _Call] = {}
        self._bound: dict[str | tuple[str, str], Step] = {}  # by name, and by name and value
        self._made: dict[str, Step] = {}  # the last differing step with each value
        self._changed: dict[object, Step] = {}  # for each object, the last step that gave it something that differs
        self._touched: dict[object, Step] = {}  # and the last that could have changed it
        self._births: dict[object, Step] = {}  # by object, or by layout
        self._handed: list[Step] = []
        self._last_entry = -1
        self._written: list[Step] = []  # what a later read from a file or a socket may give back
        self.steps: list[Step] = []
        self.escapes: list[Step] = []  # the exceptions that left the program, or a test
        for event in failing.events:
            self._add(event)

    def unfinished(self) -> list[Step]:
        """What the last line was working with, as when it crashed."""
        call = self._calls[self.steps[-1].event.call] if self.steps else _Call()
        turn = [call.turn] if call.turn and call.is_astray else []
        return [step for step in call.waiting() if step.may_be_off] + turn

    def _add(self, event: Event) -> None:
        step = Step(event, len(self.steps), self._state(event), self._twins.get(event.key), [])
        self.steps.append(step)
        if event.kind == "E":
            self._enter(step)
            return
        call = self._calls[event.call]
        if event.kind == "X":
            step.operands, call.operands = call.waiting(), {}
        else:
            step.operands = call.operands.pop(event.site.id, [])
        step.calls_python = bool(step.operands) and self._last_entry > step.operands[-1].clock
        if step.state == "alone" and not call.is_comparable:
            step.state = "unknown"
        self._explain(step, call)
        if step.is_off and (event.kind == "X" or "b" in event.site.marks) and not call.is_astray:
            call.turn, call.is_astray = step, True
        elif step.state in ("agrees", "differs"):
            call.is_astray = step.is_off and "b" in event.site.marks
            call.turn = step if call.is_astray else call.turn
        step.birth = self._birth(step, call)
        self._remember(step, call)

    def _state(self, event: Event) -> State:
        twin = self._twins.get(event.key)
        if twin != self._again.get(event.key) or (twin is None and event.site.id in self._busy):
            return "unknown"
        return "alone" if twin is None else "agrees" if twin == event.value else "differs"

    def _enter(self, step: Step) -> None:
        caller = self._calls.get(step.event.caller) or _Call()
        step.causes = [each for each in caller.waiting() if each.may_be_off]
        call = _Call(is_outermost=not step.event.caller, variables=dict.fromkeys(step.event.site.binds, step))
        if step.state != "agrees":
            call.turn = caller.turn if caller.is_astray else step if step.causes else None
            call.is_astray = call.is_comparable = bool(call.turn)
        self._calls[step.event.call], self._last_entry = call, step.clock

    def _explain(self, step: Step, call: _Call) -> None:
        event = step.event
        seen = [each for each in step.operands if each.is_off]
        hidden = [each for each in step.operands if each.may_be_off and not each.is_off]
        if step.state == "differs" and "c" in event.site.marks and event.site.name.startswith(("read", "recv")):
            hidden += self._written[-_MOST_HANDED:]
        changed = [self._changed[event.object]] if event.object in self._changed else []
        is_read = "r" in event.site.marks and not step.calls_python
        if step.state in ("agrees", "unknown"):
            step.causes = changed if is_read and changed else self._results(step) or seen + hidden
            return
        if event.kind == "X":
            step.causes = changed or seen
        else:
            step.causes = (self._sources(step, call) + changed if is_read else self._results(step)) or seen
        if step.state == "alone" and call.is_astray and call.turn:
            step.causes = [*step.causes, *hidden, call.turn]
        elif not step.causes and not (is_read and step.state == "differs" and self._blame_earlier(step, call)):
            step.causes = hidden
            is_exact = not any(each.state == "unknown" for each in step.operands) and not hidden
            is_own = "v" not in event.site.marks or "i" in event.site.marks
            is_compared = step.state == "differs" or event.kind == "X"
            step.origin = "sure" if is_exact and is_own and is_compared else "unsure"
            if step.state == "alone" and event.kind == "V":  # such as where only the passing run gets an exception
                step.causes, call.turn, call.is_astray = [*hidden, *filter(None, [call.turn])], step, True

    def _results(self, step: Step) -> list[Step]:
        """What the Python code that it ran has returned or yielded."""
        start = step.operands[-1].clock if step.operands else step.clock
        handed = list(takewhile(lambda each: each.clock > start, reversed(self._handed[-_MOST_HANDED:])))
        same = [each for each in handed if each.event.value == step.event.value][:1]
        if same or step.state == "agrees":
            return same
        return _put_there(step) or handed

    def _sources(self, step: Step, call: _Call) -> list[Step]:
        """Where a value that is only read was made."""
        binding = self._binding(step, call)
        is_exact = binding and binding.event.value == step.event.value
        if binding and binding.is_off and (is_exact or ("v" in step.event.site.marks and binding.event.kind == "V")):
            return [binding]
        made = _put_there(step) or ([] if is_exact else self._maker(step))
        is_linked = binding and (binding.may_be_off or (binding.event.kind == "E" and binding.causes))
        return made or ([binding] if binding and is_linked else [])

    def _binding(self, step: Step, call: _Call) -> Step | None:
        site = step.event.site
        own = call.variables.get(site.name) if "v" in site.marks else None
        return own or self._bound.get((site.name, step.event.value)) or self._bound.get(site.name)

    def _maker(self, step: Step) -> list[Step]:
        """A guess for a value that came by a way that is not recorded, such as an argument."""
        is_fresh = "i" in step.event.site.marks or any(each.is_off or not each.event.object for each in step.operands)
        maker = None if is_fresh else self._made.get(step.event.value)
        return [maker] if maker and _is_copy(step, maker) else []

    def _blame_earlier(self, step: Step, call: _Call) -> bool:
        """For a read of what no differing value made: a branch skipped a change, or a call changed it in place."""
        touched = self._touched.get(step.event.object)
        earlier = touched or self._binding(step, call)
        if not earlier or ("i" in step.event.site.marks and earlier.event.site.path == step.event.site.path):
            return False
        turn = self._calls[earlier.event.call].turn
        if turn and turn.clock > earlier.clock:
            step.causes = [turn]
        elif earlier.event.kind == "V" and (touched or "v" in step.event.site.marks):  # or it is a loop's variable
            earlier.origin, earlier.effect, step.causes = "sure" if touched else "unsure", step, [earlier]
        return bool(step.causes)

    def _birth(self, step: Step, call: _Call) -> Step | None:
        event = step.event
        if not (known_by := event.value if "l" in event.marks else event.object):
            return None
        binding = self._binding(step, call) if "r" in event.site.marks and "l" in event.marks else None
        if binding and binding.event.value == event.value and binding.birth:
            return binding.birth
        is_instance = "c" in event.site.marks and event.value.startswith("<structure")
        if not ("r" in event.site.marks or "s" in event.site.marks or step.calls_python or is_instance):
            self._births[known_by] = step
        return self._births.get(known_by)

    def _remember(self, step: Step, call: _Call) -> None:
        event, site = step.event, step.event.site
        if event.kind == "X":
            self.escapes += [step] * (step.is_off and call.is_outermost and "c" not in site.marks)
        if site.user:
            call.operands.setdefault(site.user, []).append(step)
        for name in site.binds if step.may_be_off or "a" not in site.marks else ():
            call.variables[name] = self._bound[name] = self._bound[name, event.value] = step
        if step.causes and "c" in site.marks and site.name.startswith(("write", "send", "tofile")):
            self._written.append(step)
        if step.is_off:
            self._made[event.value] = step
        if step.may_be_off and "h" in site.marks:
            self._handed.append(step)
        if event.object:
            self._note_object(step)
        if "c" in site.marks and event.kind == "V" and not step.calls_python:
            for operand in (each for each in step.operands if "m" in each.event.marks):
                self._touched[operand.event.object] = step
                if any(cause is not operand for cause in step.causes):
                    self._changed[operand.event.object] = step

    def _note_object(self, step: Step) -> None:
        """An address can be used again, so a new object starts afresh."""
        held, marks = step.event.object, step.event.site.marks
        is_new = "r" not in marks and "s" not in marks and not step.calls_python
        if is_new:
            self._touched.pop(held, None)
        if step.may_be_off or ("s" in marks and step.causes):
            self._changed[held] = step
        elif is_new or "p" not in step.event.marks:
            self._changed.pop(held, None)
