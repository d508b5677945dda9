"""The ways of finding a line that each language has. All of them have the failure's stack and the compiler's error."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from xrepro.diagnosis.lines.clue import Clue, Contrast
from xrepro.diagnosis.lines.go.fusions import fusion_clues
from xrepro.diagnosis.lines.go.misplaced_fields import field_clues
from xrepro.diagnosis.lines.go.transplants import trace_go, transplant_clues
from xrepro.diagnosis.lines.python_values.runs import compare_python_values
from xrepro.diagnosis.lines.rust_values import trace_rust
from xrepro.diagnosis.lines.trace_file import Trace
from xrepro.diagnosis.lines.value_trace import trace_values

# Gives the passing cell's trace and the failing one's, which origins.py ranks. The string is the guide's `suspects`.
Recorder = Callable[[Contrast, str], tuple[Trace, Trace]]
# Gives lines that an experiment of its own proves, best first, or none. The string is the factor's name.
Prover = Callable[[Contrast, str], Iterable[Clue]]


@dataclass(frozen=True, kw_only=True)
class Ways:
    """A recorder or a prover raises NoClues if it cannot be used, and the next one is then tried."""

    provers: tuple[Prover, ...] = ()  # these come first, and end the search if they name a line
    recorders: tuple[Recorder, ...] = ()  # the first whose traces name a line is the last to run
    # For code that is not compiled. The ways above then serve only its extensions. The string is `suspects`.
    interpreted: Callable[[Contrast, str], Iterable[Clue]] | None = None
    has_c_tools: bool = False  # a C compiler's warnings, its checkers, and flags function by function


# By the language's title.
WAYS = {
    "C": Ways(recorders=(trace_values,), has_c_tools=True),
    "Rust": Ways(recorders=(trace_rust,)),
    "Go": Ways(provers=(fusion_clues, field_clues, transplant_clues), recorders=(trace_go,)),
    "Python": Ways(recorders=(trace_values,), interpreted=compare_python_values, has_c_tools=True),
}
