"""Chooses a cause's remedy, and gives none that the evidence does not support."""

from collections.abc import Sequence
from pathlib import Path

from xrepro.diagnosis.causes.conclusion import Conclusion
from xrepro.diagnosis.causes.experiments import Experiments
from xrepro.diagnosis.causes.factors import Guide
from xrepro.diagnosis.lines.clue import Clue
from xrepro.operating_systems.mac_rules import mac_rules


def remedy(cause: Conclusion, guide: Guide, clues: Sequence[Clue], experiments: Experiments) -> str | None:
    # A change that only hides the fault, or a trait that we know nothing of, does not say what to mend.
    if cause.factor.stage == "last" or cause.basis == "without-trait":
        return None
    if cause.basis in ("pattern-of-one", "pattern-in-part") and not _is_supported(guide, clues, experiments):
        return None
    suffix = Path(clues[0].line.file).suffix if clues else experiments.language.suffixes[0]
    rule = mac_rules().get(cause.factor.rule)
    return guide.remedies.get(suffix[1:], rule.remedy if rule else guide.remedy) or None


def _is_supported(guide: Guide, clues: Sequence[Clue], experiments: Experiments) -> bool:
    """One architecture differs in many things. So a value must differ, or the source have what the remedy replaces."""
    if any(clue.fits for clue in clues):
        return True
    return bool(guide.replaces) and experiments.sources.mention(guide.replaces, also_python=True)
