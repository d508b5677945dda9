"""Ranks the places where a failing run's values began to differ, by whether the difference reaches the failure."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from xrepro.diagnosis.lines.clue import Clue, Contrast, PartialWrite, ValuesDiffer
from xrepro.diagnosis.lines.trace_file import Flag, Kind, Site, Trace

_LAST_EVENTS = 100  # a difference that is still alive among these is there when the run ends
_LAST_TURNS = 1000  # events, among which a branch that no passing run took is taken for the failed check
_AT_ONCE = 20  # events
_FEW = 3


@dataclass(frozen=True)
class _Origin:
    site: Site
    reach: int  # the clock when it last changed the run's course, itself or through the origins that it led to
    fits: bool  # the factor can cause it
    decides: bool  # it is printed, or fails the last check. Many differences of the word size merely live on.
    heals: bool  # it never chose another way, and what came of it agreed in the end, as after a swap of bytes
    is_hash: bool  # it uses every bit of a `long`, and is usually meant to wrap

    @property
    def is_likely(self) -> bool:
        """Bits that only one cell cuts off count even if their trail is lost, since sound code seldom does that."""
        is_cut = self.site.flags & Flag.NARROWED and not self.site.flags & Flag.KNOWN
        return self.fits and bool(self.reach or is_cut)


def value_clues(contrast: Contrast, passing: Trace, failing: Trace, suspects: str) -> Iterator[Clue]:
    """Best first. `suspects` is the kind of origin that the factor can cause: `punned`, `narrowed` or any."""
    twins = {site.key: site for site in passing.sites.values()}
    # Such a call is the fault wherever its effects show, if the prototypes agree in the cell that passes.
    yield from miscalls(contrast, (site for site in failing.sites.values() if site.key not in twins))
    origins = sorted(_origins(passing, failing, suspects), key=_rank, reverse=True)
    last = failing.latest if not origins and failing.events < passing.events else None
    if last and (end := contrast.sources.line(last.path, last.line)):
        yield Clue(end, last.function, "run-ends")
    likely = [each for each in origins if each.is_likely]
    for origin in likely or [each for each in origins if each.reach or each.fits or len(origins) <= _FEW]:
        site = origin.site
        if not (line := contrast.sources.line(site.path, site.line)):
            continue
        writer = failing.sites.get(site.writer) if suspects == "punned" and site.flags & Flag.PATCHED else None
        if writer and (written := contrast.sources.line(writer.path, writer.line)):
            yield Clue(written, writer.function, PartialWrite(line), fits=True)
        evidence, decides = ValuesDiffer(site, twins.get(site.key)), origin.fits and origin.decides
        yield Clue(line, site.function, evidence, fits=origin.fits, decides=decides)


def first_differences(contrast: Contrast, passing: Trace, failing: Trace) -> Iterator[Clue]:
    """Every line that differs: the origins that nothing led to, and then the rest in the order of the run."""
    twins = {site.key: site for site in passing.sites.values()}
    roots = sorted((each for each in _origins(passing, failing, "") if not each.site.parent), key=_rank, reverse=True)
    later = sorted((site for site in failing.sites.values() if site.began), key=lambda site: site.began)
    for site in (*(origin.site for origin in roots), *later):
        if line := contrast.sources.line(site.path, site.line):
            yield Clue(line, site.function, ValuesDiffer(site, twins.get(site.key)))


def miscalls(contrast: Contrast, sites: Iterable[Site]) -> Iterator[Clue]:
    """The calls through a wrong prototype, the latest first."""
    for site in sorted((site for site in sites if site.flags & Flag.MISCALLED), key=lambda site: -site.last):
        if line := contrast.sources.line(site.path, site.line):
            yield Clue(line, site.function, "wrong-prototype", fits=True, decides=True)


def is_alive(site: Site, trace: Trace) -> bool:
    """Whether what descends from an origin is printed, or is still in use when the run ends."""
    return bool(site.flags & Flag.PRINTED) or site.last > trace.events - _LAST_EVENTS


def lineage(site: Site, origins: Mapping[int, Site]) -> Iterator[Site]:
    """An origin, the one that led to it, and so on. `origins` are by their labels."""
    yield site
    while (parent := origins.get(site.parent)) and parent.began < site.began:
        yield (site := parent)


def _origins(passing: Trace, failing: Trace, suspects: str) -> list[_Origin]:
    sites = {site.label: site for site in failing.sites.values() if site.label and not _sleeps(site)}
    hashes = {site.key for site in passing.sites.values() if suspects == "narrowed" and _fills_64_bits(site)}
    reach = dict.fromkeys(sites, 0)
    probes = set()  # such as a test of the byte order, which is there to choose the code that follows
    deciding, lasting = set(), set()
    for site in sorted(sites.values(), key=lambda site: site.began, reverse=True):
        reach[site.label] = max(reach[site.label], failing.events if is_alive(site, failing) else site.last_turn)
        if site.flags & Flag.PRINTED or site.last_turn > max(0, failing.events - _LAST_TURNS):
            deciding.add(site.label)
        if site.label in deciding or site.last_turn or not site.flags & Flag.HEALED:
            lasting.add(site.label)
        if parent := sites.get(site.parent):
            reach[parent.label] = max(reach[parent.label], reach[site.label], site.began)
            for labels in (deciding, lasting):
                labels.update([parent.label] if site.label in labels else ())
            if _is_probe(parent, site, failing):
                probes.add(parent.label)
    return [
        _Origin(
            site=site,
            reach=reach[label],
            fits=label not in probes and _fits(site, suspects, probes),
            decides=suspects == "narrowed" and label in deciding,
            heals=label not in lasting,
            is_hash=site.key in hashes,
        )
        for label, site in sites.items()
    ]


def _is_probe(read: Site, chosen: Site, trace: Trace) -> bool:
    """A probe usually looks at one byte. A wider read just before the end has rather failed a check."""
    chooses = read.flags & Flag.PUNNED and not chosen.flags & Flag.KNOWN and chosen.began - read.began < _AT_ONCE
    return bool(chooses) and (read.bits <= 8 or read.began <= trace.events - _LAST_EVENTS)


def _sleeps(site: Site) -> bool:
    """Sound code has many such origins, so one counts only once something else differs because of it."""
    return bool((site.flags & Flag.DORMANT or site.kind == Kind.STEP) and not site.flags & Flag.ESCAPED)


def _fills_64_bits(site: Site) -> bool:
    return site.form == "i" and any(0 < value >> 56 < 255 for value in site.first)


def _fits(site: Site, suspects: str, probes: set[int]) -> bool:
    if suspects == "punned":
        is_own_code = not site.flags & Flag.KNOWN and (not site.parent or site.parent in probes)  # as under `#if`
        return bool(site.flags & Flag.PUNNED) or is_own_code
    is_size = site.flags & (Flag.NARROWED | Flag.DORMANT) or site.form == "a" or site.kind == Kind.STEP
    return suspects == "narrowed" and bool(is_size)


def _rank(each: _Origin) -> tuple[int, ...]:
    return each.is_likely, each.decides, not each.heals, not each.is_hash, each.reach, each.fits, -each.site.began
