"""From a request to a release: the paste first, then the options over it, then the defaults."""

import re
from contextlib import suppress
from dataclasses import replace
from operator import itemgetter

from playground import deployers
from playground.charts import semver
from playground.charts.chart import Chart
from playground.charts.reference import ChartReference
from playground.common import helm_values, limits
from playground.common.caches import Cache
from playground.common.errors import BadRequest
from playground.inputs import cluster_paste, deployer_choice
from playground.inputs.draft import Draft, Listed
from playground.inputs.editing.writer import Writer
from playground.inputs.gitops.listed_files import fits
from playground.inputs.kustomize.remote_bases import secrets_in_addresses
from playground.inputs.named_files import owners
from playground.inputs.paste import read_paste
from playground.inputs.release import Deployer, Layer, Release
from playground.inputs.stack import stack
from playground.request import CheckRequest, File
from playground.tools import programs

# Such a location leaves the version open, so that of a bug report still counts.
IN_A_REPOSITORY = re.compile(r"(?:(?:https?|oci)://[^/]+(?:/[\w.~-]+)*|[\w-]+)/[a-z][a-z0-9-]*/?")
# In these, `--kube-version` drops a suffix that an install would see. Each has a neighbour that keeps it.
KEEPING_SUFFIX = {"3.19.0": "3.18.5", "4.0.5": "4.1.3"}
# A fix is read back when it is written, and again when it is verified.
_releases: Cache[tuple[Release, int]] = Cache(64 * limits.MIB, weigh=itemgetter(1))
BYTES_PER_RELEASE, BYTES_PER_SETTING, BYTES_PER_CHARACTER = 100_000, 2_000, 10  # rough


def read_release(request: CheckRequest, shipped: tuple[File, ...] = ()) -> Release:
    _validate(request, shipped)
    options = replace(request, chart_files=(), compare_values=None, upgrade_from_values=None)
    key = tuple(tuple(value.items()) if isinstance(value, dict) else value for value in vars(options).values())
    return _releases.get((key, shipped), lambda: _with_weight(_read(options, shipped), request.inputs + shipped))[0]


def read_with_chart(request: CheckRequest, chart: Chart) -> Release:
    """With the values files that the paste names and the chart ships."""
    wanted = read_release(request).wanted_files
    paths = sorted(path for path in chart.files if any(fits(path, pattern) for pattern in wanted))
    return read_release(request, tuple(map(chart.file, paths)))


def resources_in(request: CheckRequest) -> tuple[str, ...]:
    """The names of the paste's releases, even if one of them cannot be read."""
    _validate(request, ())
    try:
        return read_release(request).resources
    except Exception:
        draft = Draft(request, only_lists=True)
        with suppress(Listed, RecursionError):
            read_paste(draft)
        if len(draft.resources) < 2:
            raise
        return draft.resources


def _with_weight(release: Release, files: tuple[File, ...]) -> tuple[Release, int]:
    settings, characters = len(release.settings) + len(release.overridden), sum(len(f.text) for f in files)
    cluster = sum(len(file.text) for file in release.cluster)
    return release, BYTES_PER_RELEASE + cluster + BYTES_PER_SETTING * settings + BYTES_PER_CHARACTER * characters


def _validate(request: CheckRequest, shipped: tuple[File, ...]) -> None:
    limits.INPUT_FILES.enforce(len(request.inputs))
    texts = [*(file.text for file in request.inputs + shipped), *request.stand_ins.values()]
    limits.PASTE_BYTES.enforce(sum(len(text.encode(errors="replace")) for text in texts))
    limits.INPUT_FILES.enforce(len(request.cluster))
    limits.CLUSTER_BYTES.enforce(sum(len(file.text.encode(errors="replace")) for file in request.cluster))
    if len({file.name for file in request.inputs}) < len(request.inputs):
        raise BadRequest("Two inputs have the same name. Give each its own.")
    if request.deployer and request.deployer not in deployers.PRODUCTS:
        raise BadRequest(f"There is no deployer {request.deployer!r}. Choose from {', '.join(deployers.PRODUCTS)}.")
    if request.kube_version:
        programs.api_server(request.kube_version)


def _read(request: CheckRequest, shipped: tuple[File, ...]) -> Release:
    try:
        draft = _drafted(request, shipped)
        merged = stack(draft.sources)
    except RecursionError:
        raise limits.YAML_DEPTH.exceeded() from None
    documents, flags = draft.verbatim or (
        [helm_values.as_document(merged.values)],
        helm_values.integer_flags(merged.values),
    )
    name = _settle(draft, request.release or draft.name, "demo", "The release is taken to be named {}.")
    cluster = (*draft.cluster, *request.cluster)
    usual_namespace = cluster_paste.only_namespace(cluster) or "default"
    namespace = _settle(
        draft, request.namespace or draft.namespace, usual_namespace, "The namespace is taken to be {}."
    )
    usual_version = programs.DEFAULT_KUBE_VERSION
    kube_version = _settle(
        draft, request.kube_version or draft.kube_version, usual_version, "Kubernetes is taken to be {}."
    )
    deployer_choice.note_assumptions(draft)
    deployer = _deployer(draft, kube_version, draft.switches)
    upgrader = _deployer(draft, kube_version, draft.switches | draft.upgrade_switches)
    return Release(
        draft.syntax,
        deployer,
        name,
        namespace,
        kube_version,
        Writer(draft, merged.values, read_release),
        chart=_chart(draft),
        chart_place=None if request.chart else draft.chart_place,
        version_place=None if request.chart or request.version else draft.version_place,
        name_place=None if request.release else draft.name_place,
        wanted_files=tuple(draft.wanted_files),
        replaces_defaults=draft.replaces_defaults,
        version_suffix=draft.version_suffix,
        checks_tag=draft.checks_tag and not request.chart,
        upgrader=None if upgrader == deployer else upgrader,
        post_renderers=tuple(draft.post_renderers),
        reuse=draft.reuse,
        cluster=cluster,
        api_versions=_api_versions(draft),
        documents=tuple(documents),
        flags=tuple(flags),
        values=merged.values,
        layers=tuple(Layer(source.name) for source in draft.sources),
        settings=merged.settings,
        overridden=merged.overridden,
        reshaped=tuple(text for source in draft.sources for text in source.reshaped),
        problems=(*draft.problems, *(problem for source in draft.sources for problem in source.problems)),
        gaps=tuple(draft.gaps.values()),
        refusal=draft.refusal,
        also_named=tuple(draft.also_named),
        assumptions=(*draft.stand_ins.values(), *dict.fromkeys(draft.assumptions)),
        secrets=_secrets(draft),
        defaulted=tuple(draft.defaulted),
        resource=draft.resource,
        resources=draft.resources,
        place=draft.place,
        claims=tuple(draft.claims),
        reported_error=draft.reported_error,
    )


def _drafted(request: CheckRequest, shipped: tuple[File, ...]) -> Draft:
    """One file is never taken for two paths. That shows only once all are known, and takes a second reading."""
    read_paste(draft := Draft(request, shipped))
    owner = owners(draft.claims)
    if absent := frozenset(claim.path for claim in draft.claims if owner[claim.file] != claim.path):
        read_paste(draft := Draft(request, shipped, absent))
    return draft


def _secrets(draft: Draft) -> frozenset[str]:
    own = {text for source in draft.sources for text in source.secrets} | secrets_in_addresses(draft.request)
    return frozenset(
        (draft.secrets | own) - {each.value for each in draft.stand_ins.values() if draft.is_guess(each.stand_in)}
    )


def _api_versions(draft: Draft) -> tuple[str, ...]:
    """As Helm reads its flag, which takes a list with commas."""
    written = (*draft.api_versions, *draft.request.api_versions)
    names = tuple(dict.fromkeys(name.strip() for each in written for name in each.split(",") if name.strip()))
    limits.FLAGS.enforce(len(names))
    if odd := [name for name in names if not re.fullmatch(r"[\w./-]+", name)]:
        raise BadRequest(f"{odd[0][:100]!r} is no API version; one looks like monitoring.coreos.com/v1.")
    return names


def _settle(draft: Draft, given: str, default: str, assumption: str) -> str:
    if not given:
        draft.assume(assumption.format(default))
        draft.defaulted.append(default)
    return given or default


def _chart(draft: Draft) -> ChartReference | None:
    request = draft.request
    if request.chart:
        reported = draft.reported_version if IN_A_REPOSITORY.fullmatch(request.chart) else ""
        return ChartReference(request.chart, version=request.version or reported)
    chart = replace(draft.chart, version=request.version) if draft.chart and request.version else draft.chart
    is_in_registry = chart and (chart.repository or chart.chart).startswith("oci://")
    if chart and is_in_registry and draft.syntax == "argocd" and semver.is_range(chart.version):
        return replace(chart, tag_filter="")
    return chart


def _deployer(draft: Draft, kube_version: str, switches: dict[str, bool]) -> Deployer:
    name, helm = deployer_choice.deployer_name(draft), deployer_choice.helm_version(draft)
    client = deployers.BY_NAME[name]
    if client.renders_against_cluster and helm in KEEPING_SUFFIX and programs.vendor_suffix(kube_version):
        draft.assume(f"Helm {KEEPING_SUFFIX[helm]} renders, since {helm} cannot be told a version's suffix.")
        helm = KEEPING_SUFFIX[helm]
    server_side = client.applies_server_side(int(helm[0]), switches.get("server_side"))
    return Deployer(name, helm, **switches | {"server_side": server_side})
