"""What a report's prose says: versions, the deployer, the chart and the error."""

import re
from dataclasses import replace

from playground.charts.reference import ChartReference
from playground.inputs.draft import Draft
from playground.request import DeployerName

GAP = r"[\s:=*`\"'()>|?-]{0,40}"  # between a label and its answer, in Markdown too
VERSION = r"v?(\d+\.\d+\.\d+(?:-[\w.]*\w)?)"
KUBE = r"v?(1\.(?:1[6-9]|[2-9]\d)(?:\.\d+-(?:eks|gke)(?:[.-][\da-f]+)+)?)\b"  # a chart may trip over the suffix
KUBERNETES = (
    rf"Server(?: Version)?{GAP}(?:version\.Info\{{.{{0,60}}?GitVersion:\")?{KUBE}",
    rf"\b(?:Kubernetes|k8s|kube|cluster)(?: (?:cluster|server))?(?: version)?{GAP}(?:[A-Za-z0-9]{{2,10}} )?{KUBE}",
    rf"\b(?:EKS|GKE|AKS|k3s|RKE2?|kind|minikube)(?: version)?{GAP}{KUBE}",
)
HELM = (r"BuildInfo\{Version:\"v([34]\.\d+)", rf"\bHelm(?: (?:cli|client))?(?: version)?{GAP}v?([34]\.\d+)")
PROVIDER = (rf"(?:provider(?: version)?|hashicorp/helm){GAP}v?([23]\.\d+(?:\.\d+)?)",)
DEPLOYERS: dict[DeployerName, tuple[str, tuple[str, ...]]] = {
    "flux": (r"\bflux(?:cd)?\b|\bHelmRelease\b|helm-controller", (rf"\bflux(?:cd)?(?: version)?{GAP}v?(2\.\d+)",)),
    "terraform3": (r"\bterraform\b|\bopentofu\b|\bhelm_release\b", PROVIDER),
    "argocd": (r"\bargo ?cd\b", (rf"\bargo ?cd(?:-server)?(?: version)?{GAP}v?([23]\.\d+)",)),
}
NOT_A_CHART = (
    r"(?!(?:helm|kubernetes|k8s|kubectl|terraform|provider|docker|client|server|flux|cd|app|cli|go|os|image)\b)"
)
NAME = r"([a-z][a-z0-9-]*[a-z0-9])"
CHART_VERSION = (
    rf"\bchart(?:'s)?(?: version)?(?: is)?{GAP}(?:[a-z][\w/-]*[ :@-]){{0,2}}{VERSION}",
    rf"Name and Version{GAP}[\w/-]{{1,80}}?[\s:@-]*{VERSION}",
    rf"^[^\w\n]{{0,9}}{NOT_A_CHART}\w+ version{GAP}{VERSION}",
    rf"helm\.sh/chart: [a-z][\w-]*?-{VERSION}",
)
CHART_NAME = (
    rf"Name and Version{GAP}((?:[\w-]+/)?[a-z][a-z0-9-]{{0,80}}?)(?=[-v]{{0,2}}\d+\.\d|[^\w/-]|$)",
    rf"\b(bitnami/{NAME})(?![/\w-])",
    rf"^[^\w\n]{{0,9}}(?:which |related )?(?:helm )?chart(?: name)?{GAP}(?<=[\s`])"
    rf"((?:[\w-]+/)?(?!version|spec){NAME})[\s`:@]*(?:v?\d\S*)?$",
    rf"helm\.sh/chart: {NAME}-v?\d+\.",
)
DECORATION = re.compile(r"^[\s\u2502|>*`]+|\*\*|[\s`]+$", re.MULTILINE)
ERROR = (
    r"(?:Error|ERROR|error|(?:Helm \w+|INSTALLATION|UPGRADE) (?:failed|FAILED)|ComparisonError|Failed to [\w ]{1,40})"
    r"\**:\** +\S"
)
# What follows it, as far as it is more of the message.
MORE = r".*(?:\n[\u2502 \t]*(?:[ \t]{2}(?!with |on )\S|(?:- |\* |line \d|[a-z][\w-]*:$)).*){0,10}"
SYMPTOM = r"^[^\w\n]{0,9}(?:actual|current) behaviou?r\W{1,20}(\w.*(?:cannot|can't|fail|invalid|error|unable).*)"


def first(patterns: tuple[str, ...], text: str) -> str:
    matches = (re.search(pattern, text, re.IGNORECASE | re.MULTILINE) for pattern in patterns)
    return next((match[1] for match in matches if match), "")


def quoted_error(text: str, anchored: bool = False) -> str:
    match = re.search(("(?m)^" if anchored else r"(?m)\b") + ERROR + MORE, text)
    return DECORATION.sub("", match[0]) if match else "" if anchored else first((SYMPTOM,), text)


def read_facts(draft: Draft, post: str, by_command: bool) -> None:
    draft.kube_version = first(KUBERNETES, post)
    draft.reported_error = quoted_error(post)
    draft.reported_version = first(CHART_VERSION, post)
    mentions = {name: len(re.findall(pattern, post, re.IGNORECASE)) for name, (pattern, _) in DEPLOYERS.items()}
    name = max(mentions, key=lambda name: mentions[name])
    if mentions[name] and not by_command:
        version = first(DEPLOYERS[name][1], post)
        draft.deployer = "terraform2" if name == "terraform3" and version.startswith("2") else name
        draft.deployer_version = version
    elif version := first(HELM, post):
        draft.deployer, draft.deployer_version = "helm4" if version.startswith("4") else "helm3", version
    if chart := first(CHART_NAME, post).lower():
        draft.chart = ChartReference(chart, version=draft.reported_version)


def settle_chart(draft: Draft, from_prose: ChartReference | None) -> None:
    """The code's chart counts, unless it is a folder on the reporter's machine. The prose can add the version."""
    if from_prose and (not draft.chart or draft.chart.chart.startswith((".", "/"))):
        draft.chart, draft.chart_place, draft.version_place = from_prose, None, None
    if draft.chart:
        draft.reported_version = draft.chart.version or draft.reported_version
        draft.chart = replace(draft.chart, version=draft.reported_version)
