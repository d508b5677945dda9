"""The stages for a failure that only the Mac model shows: one of its rules, or else the way that a Mac builds."""

from xrepro.diagnosis.causes import prototypes
from xrepro.diagnosis.causes.conclusion import Conclusion
from xrepro.diagnosis.causes.experiments import LIKELY
from xrepro.diagnosis.causes.factors import Factor, unlisted
from xrepro.diagnosis.causes.failing_cell import FailingCell
from xrepro.model.platform import switch_of
from xrepro.operating_systems.mac_rules import mac_rules

_MOST_TOGETHER = 12


def rules(failing: FailingCell) -> list[Conclusion]:
    """The rules that refused a call come first, the latest before the others."""
    experiments, result = failing.experiments, failing.result
    names = dict.fromkeys([*(refusal.rule for refusal in result.refusals), *result.rules])
    met = [_factor(name) for name in names if name in mac_rules()]
    if cured := failing.cured(met):
        return [failing.cured_by(factor) for factor in cured]
    needed = met[:_MOST_TOGETHER]
    if len(needed) < 2 or experiments.match(failing.cure(*needed)) != "pass":
        return []
    return failing.cured_together(failing.fewest(needed, reversed(needed)))


def mac_build(failing: FailingCell) -> list[Conclusion]:
    """The ABI cannot be switched, so most of these stay unconfirmed."""
    experiments, factors = failing.experiments, failing.factors("mac")
    match, linux = experiments.match(("linux",), LIKELY), experiments.result(("linux",))
    if match == "untried" or (match != "pass" and linux.outcome == failing.result.outcome):
        return []
    if provoked := failing.provoked(("linux", "portable", "x86_64"), factors):
        return provoked
    cells = (failing.cell, experiments.cell(("linux",)))
    if match == "pass" and (found := prototypes.on_a_mac(failing, cells[1])):
        return found
    if cured := failing.cured([factor for factor in factors if factor.cure]):
        return [failing.cured_by(cured[0])]
    # Code that can be switched off without a change to the failure is the last suspect.
    left = [factor for factor in factors if not factor.provoke]
    left.sort(key=lambda factor: bool(factor.cure) and experiments.match(failing.cure(factor)) == "same")
    if left:
        return [Conclusion(left[0], "only-on-mac" if match == "pass" else "other-on-linux", cells)]
    return [Conclusion(unlisted("os"), "other-system", cells, confirmed=True)] if match == "pass" else []


def _factor(name: str) -> Factor:
    rule = mac_rules()[name]
    because = f"on macOS {rule.says}".replace("{", "{{").replace("}", "}}")
    return Factor(name=rule.factor, stage="trait", because=because, cure=switch_of(name).name, rule=name)
