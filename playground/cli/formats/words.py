"""Sentences that several formats share."""

from collections import Counter

from playground.report import Finding, Report


def summary(report: Report) -> str:
    counts = Counter(finding.severity for finding in report.findings)
    silenced = Counter(finding.silenced for finding in report.findings)
    sentences = ["No errors or warnings."] if report.verdict == "clean" else []
    sentences += [f"{found}."] if (found := _counted(counts["error"], counts["warning"])) else []
    sentences += [f"Silenced: {found}."] if (found := _counted(silenced["error"], silenced["warning"])) else []
    if report.status == "failed" and not report.releases:
        sentences.append("The check failed before it had a verdict.")
    elif report.status != "complete" or report.verdict == "unchecked":
        sentences.append("Not everything could be checked.")
    return " ".join(sentences)


def is_worth_a_mark(finding: Finding) -> bool:
    """In a pull request. The other notes would stand beside correct lines for ever."""
    return finding.severity != "info" or finding.unchecked or bool(finding.silenced)


def description(finding: Finding) -> str:
    """All of it as plain text, for a mark beside its line."""
    fixes = [f"{'Or' if at else 'Proven fix'}: {fix.title}" for at, fix in enumerate(finding.fixes)]
    releases = f"In: {few(finding.releases)}" if finding.releases else ""
    return "\n".join(filter(None, (finding.message, finding.explanation, *fixes, finding.advice, releases)))


def few(names: tuple[str, ...], most: int = 5) -> str:
    return ", ".join(names[:most]) + (f", and {len(names) - most} more" if names[most:] else "")


def _counted(errors: int, warnings: int) -> str:
    pairs = (errors, "error"), (warnings, "warning")
    return ", ".join(f"{count} {noun}{'s' * (count > 1)}" for count, noun in pairs if count)
