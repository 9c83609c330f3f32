"""The reply to a repro: what its report says, what the desk knows of its versions, and its link."""

from collections.abc import Iterator

from django.db.models import QuerySet

from playground.common.markdown import code
from playground.sharing.frozen import thaw
from playground.triage.models import Repro, Scan
from playground.triage.reply_text import paragraphs


def finished_scans(group_id: int) -> QuerySet[Scan]:
    """Newest first."""
    return Scan.objects.filter(repro__group=group_id, finished=True, error="").order_by("-id")


def draft_reply(repro: Repro, url: str) -> str:
    parts = paragraphs(thaw(repro.link.frozen), _versions(repro))
    return "\n\n".join([*parts, f"Here is the repro, which you can edit and run again: {url}"]) + "\n"


def _versions(repro: Repro) -> Iterator[str]:
    # A group that staff have merged can hold other causes, which other releases fixed.
    scans = finished_scans(repro.group_id).select_related("repro")
    scan = next((each for each in scans if {*each.repro.keys} & {*repro.keys}), None)
    if not scan or not scan.first_bad:
        return
    # Another repro may have been scanned, of another release.
    versions = [each["version"] for each in scan.results]
    later = scan.results[versions.index(repro.version) + 1 :] if repro.version in versions else []
    if fixed := next((each["version"] for each in later if each["outcome"] == "unaffected"), None):
        yield f"It first appears in {code(scan.first_bad)}, and is gone in {code(fixed)}: please move to that version."
    elif repro.version in versions and repro.group.culprit == "chart":
        yield f"It first appears in {code(scan.first_bad)}, and no release up to {code(versions[-1])} fixes it."
