"""Reads what languages/python/recorder wrote, and gives each event a key that its twin in another run shares.

A row is one of these, with tabs between its fields:

    F key path                     a file was loaded
    S site key index line ...      a site runs for the first time. `Site` has the fields.
    E site call caller line        a call of a function or a module starts
    V site call object marks text  an expression has this value
    X site call object line text   an exception passes
    C site                         it has run so often that it is no longer recorded
    Z                              nothing more is recorded
"""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple


class Site(NamedTuple):
    """An expression. Its marks say what it is, and what becomes of its value.

    It is a `r`ead, of a `v`ariable or of something `i`mported, a `c`all, or a `s`tore into an object. Its value decides
    a `b`ranch, is `h`anded to a caller, or is `a`dded to what it binds. For an exception, `c` marks a handler.
    """

    id: tuple[str, str]  # the same in every run
    path: str
    line: int
    marks: str
    user: tuple[str, str] | None  # the site whose operand it is
    name: str  # that it reads or calls
    binds: tuple[str, ...]  # the variables and attributes that get it
    function: str


class Event(NamedTuple):
    kind: str  # E, V or X
    key: int
    site: Site
    line: int
    call: int  # the key of that call's start
    caller: int = 0
    value: str = ""
    marks: str = ""  # as xrepro_describe.py gives them
    object: tuple[int, str] | None = None  # the same while the value is one object


@dataclass
class Recording:
    """A key says in which call an event is, and how often its site has run there. So runs that part ways meet again."""

    events: list[Event] = field(default_factory=list)
    busy: set[tuple[str, str]] = field(default_factory=set)  # the sites that ran more often than was recorded
    is_cut: bool = False
    _turns: Counter[int] = field(default_factory=Counter)

    def add_process(self, rows: Iterable[str]) -> None:
        paths: dict[str, str] = {}
        sites: dict[str, Site] = {}
        calls = {"0": 0}
        for row in rows:
            with suppress(ValueError, KeyError):  # the program could have written anything
                match row.rstrip("\n").split("\t"):
                    case ["V", site, call, address, marks, text] if call != "0":
                        at = sites[site]
                        held = (int(address), "p" if "m" in marks else text) if "m" in marks or "p" in marks else None
                        key = self._key(calls[call], at.id)
                        self.events.append(Event("V", key, at, at.line, calls[call], 0, text, marks, held))
                    case ["E", site, call, caller, line, _]:
                        at = sites[site]
                        is_import = at.function == "<module>"  # which happens once, wherever it is needed first
                        calls[call] = key = self._key(at.id) if is_import else self._key(calls[caller], at.id, line)
                        self.events.append(Event("E", key, at, at.line, key, calls[caller]))
                    case ["X", site, call, address, line, text] if call != "0":
                        at, held = sites[site], (int(address), text)
                        key = self._key(calls[call], at.id, line)
                        self.events.append(Event("X", key, at, int(line), calls[call], 0, text, "", held))
                    case ["S", site, file, index, line, marks, user, name, binds, function]:
                        used_by, bound = (file, user) if user != "0" else None, tuple(binds.split())
                        sites[site] = Site((file, index), paths[file], int(line), marks, used_by, name, bound, function)
                    case ["F", file, path]:
                        paths[file] = path
                    case ["C", site]:
                        self.busy.add(sites[site].id)
                    case ["Z"]:
                        self.is_cut = True

    def _key(self, *place: object) -> int:
        self._turns[where := hash(place)] += 1
        return hash((where, self._turns[where]))
