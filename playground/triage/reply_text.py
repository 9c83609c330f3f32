"""What a maintainer would write back, in Markdown."""

from collections.abc import Iterable, Iterator

from playground.common.markdown import block, code, prose
from playground.deployers import PRODUCTS
from playground.sharing.frozen import Frozen, Json
from playground.triage.excerpts import Excerpts
from playground.triage.grouping import main_finding

WHOSE = {
    "input": "It comes from the input, not from a bug in the chart.",
    "chart": "This is a bug in the chart.",
    "deployer": "It comes from how your deployer passes values to Helm, not from the chart.",
    "kubernetes": "It depends on your Kubernetes version.",
    "repository": "",
    "playground": "",
}
ASSUMED = {"Kubernetes is": "Your Kubernetes version", "The deployer is": "What deploys the chart, and its version"}


def paragraphs(frozen: Frozen, versions: Iterable[str] = ()) -> list[str]:
    finding, reproduction = main_finding(frozen.report), frozen.report["reproduction"]
    is_fault = finding and finding["severity"] != "info" and frozen.report["status"] != "failed"
    if finding and is_fault and not frozen.chart_withheld:
        differs = reproduction and not reproduction["reproduced"]
        parts = [
            *_cause(frozen, finding, differs),
            *_fixes(frozen, finding),
            *versions,
            *_others(frozen, finding),
        ]
        parts += _questions(frozen, "If that is not the problem you saw, please send:") if differs else ()
    else:
        parts = [_no_cause(frozen, finding), *_questions(frozen, "To go further, I need:")]
    return list(filter(None, parts))


def setting(frozen: Frozen) -> str:
    """What really ran, which may be only the nearest that we have to what was asked for."""
    setup, served = frozen.report["setup"], frozen.tools.get("kube-apiserver", "")
    chart = f"`{setup['chart_name']} {setup['version']}`" if setup["chart_name"] else "no chart"
    if not (frozen.rendered or frozen.report["diff"] or frozen.verdict == "clean"):
        served = ""  # nothing was rendered for a server to judge
    tool = f"Helm {setup['helm_version']}"
    if (product := PRODUCTS.get(setup["deployer"])) and product.title != "Helm":
        provider = f" with provider {setup['deployer'][-1]}" if setup["deployer"][-1].isdecimal() else ""
        tool += f" (run as {product.label}{provider} runs it)"
    asked = setup["kube_version"]
    if not served:
        return f"{chart} with {tool}, for Kubernetes {asked}" if asked else chart
    is_nearest = served.split(".")[:2] != asked.lstrip("vV").split(".")[:2]
    nearest = f", the nearest that I have to {asked}" if is_nearest else ""
    return f"{chart} with {tool} and a Kubernetes {served} API server{nearest}"


def _words(frozen: Frozen, finding: Json, text: str) -> str:
    return prose(Excerpts(frozen).reworded(text, finding))


def _cause(frozen: Frozen, finding: Json, differs: bool) -> Iterator[str]:
    outcome = "I get a different error from the one you quote" if differs else "I can reproduce this"
    whose, cause = WHOSE[finding["culprit"]], f"{finding['message']} {finding['explanation']}"
    yield f"Thanks for the report. {outcome}, on {prose(setting(frozen))}. {'' if whose in cause else whose}".strip()
    yield _words(frozen, finding, cause)
    role = "template" if finding["culprit"] == "chart" else "input"
    for place in [each for each in finding["locations"] if each["role"] == role][:1]:
        if place["file"].startswith("chart/"):
            yield f"It is at line {place['line']} of {code(place['file'].removeprefix('chart/'))}:"
        else:
            yield prose(f"It is here in {Excerpts(frozen).source(place['file'], place['snippet'])}:")
        yield block(place["snippet"])


def _fixes(frozen: Frozen, finding: Json) -> Iterator[str]:
    own, patch = (next((fix for fix in finding["fixes"] if fix["target"] == to), None) for to in ("input", "chart"))
    if own and finding.get("ambiguous"):
        yield "The fix depends on what you meant; I have run each of these."
        yield from (
            part for fix in finding["fixes"] if fix["target"] == "input" for part in _edit(frozen, finding, fix)
        )
    elif own:
        lead = "Until the chart is fixed, this works around it" if finding["culprit"] == "chart" else "This fixes it"
        yield f"{lead}; I have run it."
        yield from _edit(frozen, finding, own)
    if patch and (finding["culprit"] == "chart" or not own):
        yield f"This change to the chart fixes it; I have run it. {prose(patch['title'])}:"
        yield block(patch["patch"], "diff")
    yield _words(frozen, finding, finding["advice"])


def _edit(frozen: Frozen, finding: Json, fix: Json) -> Iterator[str]:
    lead = f"{_words(frozen, finding, fix['title'])}. "
    for source, lines in Excerpts(frozen).changes(fix["patch"]):
        yield lead + prose(f"In {source}:")
        yield block(lines, "diff")
        lead = ""
    yield "Some words in it are stand-ins, so keep your own." if _shows_stand_in(frozen, fix) else ""
    yield from (f"After that, this shows: {_words(frozen, finding, each)}" for each in fix["uncovers"][:1])


def _shows_stand_in(frozen: Frozen, fix: Json) -> bool:
    return any(each.stand_in in fix["patch"] for each in frozen.masked)


def _others(frozen: Frozen, main: Json) -> Iterator[str]:
    if others := [each for each in frozen.report["findings"] if each is not main and each["severity"] != "info"]:
        yield "I also noticed:"
        yield "\n".join(f"- {_words(frozen, each, each['message'])}" for each in others[:5])


def _no_cause(frozen: Frozen, finding: Json | None) -> str:
    if frozen.chart_withheld and frozen.verdict != "clean":
        return "Thanks for the report. I cannot look into it yet, because the repro was shared without its chart."
    if frozen.report["status"] == "failed" or finding:
        return "Thanks for the report. I cannot reproduce it from what is here yet."
    if frozen.verdict == "clean":
        return f"Thanks for the report. I get no error or warning from this input, on {prose(setting(frozen))}."
    gaps = [each for each in frozen.report["findings"] if each.get("unchecked", True)]  # older links do not say
    notes = "\n".join(f"- {_words(frozen, each, each['message'])}" for each in gaps[:5])
    return f"Thanks for the report. I could not check all of this input, on {prose(setting(frozen))}:\n\n{notes}"


def _questions(frozen: Frozen, lead: str) -> Iterator[str]:
    if needed := missing(frozen):
        yield lead
        yield "\n".join(f"- {each}" for each in needed)


def missing(frozen: Frozen) -> list[str]:
    """What the report does not say, and the check had to do without or guess."""
    report, needed = frozen.report, list(_about_the_chart(frozen))
    if any(each["rule"] == "missing-input" for each in report["findings"]):
        needed.append("The values that you deploy with: your values file, `helm` command, Terraform or manifest.")
    for assumption in report["assumptions"]:
        message = assumption["message"]
        needed += [f"{what}. {prose(message)}" for start, what in ASSUMED.items() if message.startswith(start)]
        if assumption["stand_in"]:
            needed.append(f"What {code(assumption['stand_in'])} holds or, if it is secret, something of its shape.")
    if not report["reproduction"] and frozen.verdict not in ("error", "warning"):
        needed.append("The whole error message or, if there is none, what you expected and what you got.")
    return needed


def _about_the_chart(frozen: Frozen) -> Iterator[str]:
    request, setup = frozen.request, frozen.report["setup"]
    if frozen.chart_withheld:
        yield "The chart: share again and choose to publish it, or cut it down to one that you can publish."
    elif not setup["chart_name"]:
        failures = [
            each["message"] for each in frozen.report["findings"] if each["rule"] in ("bad-request", "not-checked")
        ]
        reason = "".join(f" ({prose(each)})" for each in failures[:1] if not each.startswith("Which chart"))
        yield f"The chart's repository, name and version.{reason}"
    elif (
        not request["version"] and setup["version"] not in str([request["chart"], request["inputs"]]) and setup["chart"]
    ):
        yield f"The chart's version. I tried {code(setup['version'])}."
