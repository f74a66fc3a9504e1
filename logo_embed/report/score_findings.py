"""What people misremembered, in sentences for a client. They name no option and no table."""

import re
from collections.abc import Iterable, Sequence
from statistics import median

from logo_embed.analysis.answers import Check
from logo_embed.analysis.findings import Finding, Findings, Kind
from logo_embed.analysis.group_findings import GroupShare
from logo_embed.analysis.groups import GroupComparison
from logo_embed.analysis.scores import Summary
from logo_embed.recall.records import LETTERING, NOISE
from logo_embed.report.formatting import format_share
from logo_embed.study.named_pictures import LONE_LURE
from logo_embed.study.names import count_of

_FEW_DRAWINGS = 20  # Of a brand.

_DEEDS: dict[Kind, str] = {
    "logo": "drew the right logo",
    "lure": "drew a known wrong logo instead",
    "other_brand": "drew another brand's logo instead",
    "words": "wrote only the name or other words",
    "other": "drew something else",
    "nothing": "drew nothing",
    "near_perfect": "made a near perfect drawing",
    "mirrored": "drew it the wrong way round",
    "wrong_colours": "used the wrong colours",
    "no_colour": "used no colour",
    "missing": "left out a part of it",
    "added": "added something to it",
}


def list_headlines(scores: Summary, most: int, rest: str | None = None) -> list[str]:
    """The share that was near perfect, the `most` strongest findings, and why any are absent.

    Where there are more findings, a sentence says that they are in `rest`, if that is given.
    """
    raised, sentences = choose_findings(scores.findings.of_brands), []
    if perfect := scores.findings.overall.get("near_perfect"):
        sentences.append(describe_finding(perfect))
    sentences += map(describe_finding, headlines := choose_headlines(raised, most))
    if rest and (others := len(raised) - len(headlines)):
        sentences.append(f"The rest, {count_of(others, 'finding')}, are in {rest}.")
    if scores.recall.absent:
        sentences.append(scores.recall.absent)
    elif all(finding.kind == "nothing" for finding in raised):
        sentences.append("No error in any one logo was common enough to be told from noise.")
        sentences += filter(None, [warn_of_few(scores)])
    return sentences


def warn_of_few(scores: Summary, brand: str | None = None) -> str:
    """What to add where no error was found, if this brand or the usual one has few drawings."""
    counts = [
        finding.count
        for finding in scores.findings.of_brands
        if finding.kind == "logo" and brand in (None, finding.brand)
    ]
    if not counts or median(counts) >= _FEW_DRAWINGS:
        return ""
    return "So few drawings of a logo can show only very common errors."


def choose_findings(findings: Iterable[Finding]) -> list[Finding]:
    """Those above noise, strongest first: by the share that the interval vouches for."""
    raised = _drop_repeats([finding for finding in findings if finding.above_noise])
    return sorted(raised, key=lambda finding: -(finding.share.low or 0))


def choose_headlines(raised: Sequence[Finding], most: int) -> list[Finding]:
    """The strongest, in their order. A brand's second of one kind waits for all the others.

    Otherwise one forgotten wreath would fill the list with its leaves. A blank or two is no news.
    """
    raised = [f for f in raised if f.kind != "nothing" or (f.share.low or 0) > NOISE] or raised
    firsts = {(each.brand, each.kind): each for each in reversed(raised)}
    chosen = sorted(raised, key=lambda each: firsts[each.brand, each.kind] is not each)[:most]
    return [each for each in raised if each in chosen]


def choose_overall(findings: Findings) -> list[Finding]:
    """Over all brands, the successes and then the errors above noise. A lone brand has none."""
    pooled = list(findings.overall.values()) if len(findings.by_brand) > 1 else []
    return [*(each for each in pooled if each.above_noise is None), *choose_findings(pooled)]


def choose_rare(findings: Iterable[Finding]) -> list[Finding]:
    """The errors that someone made but that are not above noise, commonest first."""
    seen = _drop_repeats([finding for finding in findings if len(finding.examples)])
    rare = [finding for finding in seen if finding.above_noise is False]
    return sorted(rare, key=lambda finding: -finding.share.value)


def describe_finding(finding: Finding) -> str:
    """A whole sentence: 43% of those who drew a logo left out the crown, say."""
    return f"{format_share(finding.share.value)} {continue_share(finding)}"


def continue_share(finding: Finding) -> str:
    """The rest of that sentence, after its share."""
    if finding.brand is None and finding.kind == "near_perfect":
        return "of all attempts were near perfect."
    return f"of those {_name_people(finding)} {describe_deed(finding)}."


def count_finding(finding: Finding) -> str:
    """What stands beside its share. A corrected share is no longer count / of."""
    return "checked" if finding.answered else f"{finding.count:,} of {finding.of:,}"


def label_check(check: Check) -> str:
    return "left out a given part" if check.named else _DEEDS[check.kind]


def label_finding(finding: Finding) -> str:
    """Its row in a list of shares, which has no sentence to say who is counted."""
    deed = describe_deed(finding)
    return f"{deed} (symmetric logos aside)" if _skips_symmetric(finding) else deed


def describe_deed(finding: Finding) -> str:
    """What those people did, as in "left out the crown"."""
    match finding.kind, finding.part:
        case "missing", str(part):
            part = " ".join(re.sub("[-_]", " ", part).split()) or part
            bare = part.lower().startswith(("the ", "part "))
            return f"left out {part}" if bare else f"left out the {part}"
        case "lure", str(lure) if lure != LONE_LURE:
            return f'drew a wrong logo, "{lure}", instead'
        case "other_brand", str(brand):
            return f"drew {_name_logo(brand)} instead"
        case kind, _:
            return _DEEDS[kind]


def list_differences(comparison: GroupComparison) -> list[str]:
    """The clear differences from the first group: over all brands, and then of each.

    Within those, the strongest come first.
    """
    first, *others = comparison.groups
    baselines = {share.finding: share for share in first.findings}
    found: list[tuple[str, GroupShare]] = []
    for score in others:
        clear = {share.finding: share for share in score.findings if share.clear}
        found += [(score.group, clear[finding]) for finding in _drop_repeats(list(clear))]
    if len({finding.brand for finding in baselines} - {None}) == 1:
        found = [pair for pair in found if pair[1].finding.brand]  # All brands are that one.
    found.sort(key=lambda pair: (pair[1].finding.brand is not None, -_least_gap(pair[1])))
    return [
        f"Of those {_name_people(share.finding)}, {format_share(share.share.value)} in "
        f"{name_group(comparison, group)} {describe_deed(share.finding)}, against "
        f"{format_share(baselines[share.finding].share.value)} in "
        f"{name_group(comparison, first.group)}."
        for group, share in found
    ]


def name_group(comparison: GroupComparison, group: str) -> str:
    """As in wave "2024", since a value alone may say nothing."""
    return f'{comparison.column} "{group}"'


def tabulate_shares(
    comparison: GroupComparison, findings: Iterable[Finding]
) -> list[tuple[Finding, list[GroupShare | None]]]:
    """Each finding with every group's share of it, or None where a group has none to tell."""
    groups = [{share.finding: share for share in score.findings} for score in comparison.groups]
    return [(finding, [shares.get(finding) for shares in groups]) for finding in findings]


def _least_gap(share: GroupShare) -> float:
    return min(abs(end or 0) for end in share.difference or (0,))


def _drop_repeats(findings: list[Finding]) -> list[Finding]:
    """Without "left out a part" where there is "left out the crown", and so for lures. A letter
    stays beside "left out the lettering" only if it was often lost by itself too.
    """
    named = {(finding.brand, finding.kind) for finding in findings if finding.part}
    whole = {each.brand: each.count for each in findings if each.part == LETTERING}
    return [
        each
        for each in findings
        if (each.part or (each.brand, each.kind) not in named)
        and not (each.is_letter and each.count <= 1.5 * whole.get(each.brand, -1))
    ]


def _skips_symmetric(finding: Finding) -> bool:
    return finding.brand is None and finding.kind == "mirrored"


def _name_people(finding: Finding) -> str:
    if _skips_symmetric(finding):
        return "who drew a logo that is not symmetric"
    logo = "a logo" if finding.brand is None else _name_logo(finding.brand)
    verbs = {"asked": "asked for", "logo": "who drew", "version": "who drew one version of"}
    return f"{verbs[finding.among]} {logo}"


def _name_logo(brand: str) -> str:
    if brand.lower().endswith(("'s", "\u2019s")):
        return f"{brand} logo"
    return f"{brand}' logo" if brand.lower().endswith("s") else f"{brand}'s logo"
