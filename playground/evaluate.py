"""Inputs through cluster, once. Probes, the verifier and the minimiser all run this again."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from playground.addons import choices
from playground.addons.assumed import AddOns
from playground.charts.chart import Chart
from playground.charts.reference import ChartReference, ChartSource
from playground.cluster import Cluster, Clusters, Contents, crd_api_versions
from playground.cluster.violation import Violation
from playground.cluster_state import ClusterState, Installed
from playground.common import limits
from playground.common.caches import Cache
from playground.common.errors import BadRequest, PlaygroundError
from playground.common.values import KeyPath, Tree, merged, same, value_at
from playground.deployers import flux
from playground.deployers.submission import Submission
from playground.inputs import read_release, read_with_chart, with_remote_bases
from playground.inputs.other_side import Identity, other_identity, other_request
from playground.inputs.release import Problem, Release, Setting
from playground.inputs.several import with_own_files
from playground.manifests import cluster_objects, document
from playground.manifests.document import Document
from playground.manifests.kube_object import objects_in
from playground.manifests.objects import Objects
from playground.render.comparison import differences
from playground.render.defaults import default_values
from playground.render.failure import SCHEMA_HEADER, UNREACHABLE_SCHEMA
from playground.render.helm import HelmValues, Render, Target
from playground.render.remote_schemas import RemoteSchemas
from playground.render.renderer import Budget, Renderer, helm_values
from playground.render.subcharts import Scope, scopes
from playground.render.variants import with_version_suffix, without_schemas
from playground.report import CHART_PREFIX, ObjectDiff
from playground.request import CheckRequest, File
from playground.tools.programs import DEFAULT_KUBE_VERSION, minor_of, vendor_suffix

METADATA = CHART_PREFIX + "Chart.yaml"
NO_DEFAULTS = File(CHART_PREFIX + "values.yaml", "")
SCRATCH_CHART = Chart({"Chart.yaml": b"apiVersion: v2\nname: scratch\nversion: 0.1.0\n"})
_edited_charts: Cache[Chart] = Cache(16)
_crds: Cache[list[tuple[str, str]]] = Cache(32 * limits.MIB, weigh=lambda crds: sum(len(text) for _, text in crds))


@dataclass(frozen=True)
class Services:
    charts: ChartSource
    clusters: Clusters


@dataclass(frozen=True)
class Run:
    """What all the evaluations of one check share."""

    services: Services
    budget: Budget = field(default_factory=Budget)
    charts: dict[ChartReference, Chart] = field(default_factory=dict)
    secrets: set[str] = field(default_factory=set)  # of every input that was read
    _add_ons: dict[tuple[str, ...], AddOns] = field(default_factory=dict)

    @cached_property
    def schemas(self) -> RemoteSchemas:
        return RemoteSchemas(lambda url: self.services.charts.download(url))

    def add_ons(self, entries: tuple[str, ...]) -> AddOns:
        return self._add_ons.setdefault(entries, AddOns(self.services.charts, choices.read(entries)))

    def evaluate(self, request: CheckRequest) -> "Evaluation":
        request = with_remote_bases(request, self.services.charts)
        evaluation = Evaluation(self, request, read_release(request))
        if evaluation.release.wanted_files and evaluation.has_chart:
            evaluation = replace(evaluation, release=read_with_chart(request, evaluation.published_chart))
        if evaluation.is_upgrade and (upgrader := evaluation.release.upgrader):
            return replace(evaluation, release=replace(evaluation.release, deployer=upgrader))
        return evaluation

    def sibling(self) -> "Run":
        """For another release of the same check, with an allowance of its own."""
        return Run(self.services, secrets=self.secrets, _add_ons=self._add_ons)

    def chart(self, reference: ChartReference) -> Chart:
        if reference not in self.charts:
            self.charts[reference] = self.services.charts.resolve(reference)
        return self.charts[reference]


def evaluated(request: CheckRequest, services: Services) -> "Evaluation":
    """Of the release that a request from outside asks for, or else of its first."""
    return Run(services).evaluate(with_own_files(with_remote_bases(request, services.charts)))


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Each stage runs when it is first asked for."""

    run: Run
    request: CheckRequest
    release: Release
    edited_from: "Evaluation | None" = None  # for a candidate fix: what was proved there may still hold
    varied_from: "Evaluation | None" = None  # for a trial of other values: only what they reach is rendered again

    def __post_init__(self) -> None:
        self.run.secrets.update(self.release.secrets)

    @property
    def input_errors(self) -> list[Problem]:
        return [problem for problem in self.release.problems if problem.severity == "error"]

    @cached_property
    def chart(self) -> Chart:
        chart = self.published_chart
        if self.release.replaces_defaults:
            return _edited_charts.get((chart, NO_DEFAULTS), lambda: chart.with_files(NO_DEFAULTS))
        return chart

    @cached_property
    def published_chart(self) -> Chart:
        base, edited = self.base_chart, self.request.chart_files
        return _edited_charts.get((base, edited), lambda: _edited(base, edited)) if edited else base

    @cached_property
    def base_chart(self) -> Chart:
        """Before the request's edited files are laid over it."""
        edited = self.request.chart_files
        reference = self.release.chart
        if refusal := self.release.refusal:
            raise BadRequest(refusal.message, refusal.place)
        # The folder that a paste names can be given along with it.
        if reference and reference.chart.startswith(".") and any(file.name == METADATA for file in edited):
            reference = None
        if not reference and not edited:
            raise BadRequest("Which chart is this for? Give a repository URL and name, or upload the chart.")
        try:
            return self.run.chart(reference) if reference else SCRATCH_CHART
        except PlaygroundError as error:
            about_version = "version" in str(error) and self.release.version_place
            error.place = error.place or (self.release.version_place if about_version else self.release.chart_place)
            raise

    @property
    def chart_problems(self) -> list[Problem]:
        """What the deployer holds against the chart that it has fetched."""
        place = self.release.version_place or self.release.chart_place
        if not self.release.checks_tag or not (words := flux.tag_refusal(self.base_chart)):
            return []
        message = f"Flux refuses this chart, since its version is {self.base_chart.version} and its tag says otherwise."
        return [Problem("invalid-resource", message, (place,) if place else (), tool_message=words, modelled=True)]

    @cached_property
    def has_chart(self) -> bool:
        with suppress(PlaygroundError):
            return bool(self.chart)
        return False

    @cached_property
    def cluster(self) -> Cluster:
        return self.run.services.clusters.get(self.release.kube_version)

    @cached_property
    def cluster_state(self) -> ClusterState:
        release, request = self.release, self.request
        return ClusterState(
            self.cluster,
            self.run.add_ons(request.add_ons),
            cluster_objects.read(release.cluster),
            release.namespace,
            request.pod_security or "",
            release.api_versions,
            release.name in release.defaulted and not self.is_upgrade,
            self._installed_objects,
        )

    def _installed_objects(self) -> Installed | None:
        if not (installed := self.installed) or installed.render.error:
            return None
        return Installed(installed.render.documents, installed.crds, installed.submission)

    @cached_property
    def contents(self) -> Contents:
        return self.cluster_state.contents([] if self.render.error else self.render.documents, self.crds)

    @property
    def known_crds(self) -> tuple[Document, ...]:
        """Every CRD that judges one of the rendered objects."""
        templated = (each for each in self.render.documents if each.kind == cluster_objects.CRD)
        return (*self.crds, *(each.obj.document for each in self.contents.definitions.values()), *templated)

    @cached_property
    def values_with_defaults(self) -> Tree:
        """As we merge them, with no render. Helm's own result is the renderer's `merged`."""
        return merged(default_values(self.chart), self.release.values)

    @cached_property
    def disabled_scopes(self) -> list[Scope]:
        """The subcharts that are switched off."""
        return [scope for scope in scopes(self.chart) if not scope.enabled(self.values_with_defaults)]

    @cached_property
    def crds(self) -> tuple[Document, ...]:
        """Those in crds/ folders, which are installed before anything is rendered."""
        if not self.release.deployer.install_crds:
            return ()
        enabled = tuple(scope for scope in scopes(self.chart) if scope not in self.disabled_scopes)
        texts = _crds.get((self.chart.digest, enabled), lambda: _read_crds(self.chart, enabled))
        return tuple(Document.of(source, text) for source, text in texts)

    @cached_property
    def renderer_with_schemas(self) -> Renderer:
        release = self.release
        chart = self.run.schemas.resolved(self.chart) if release.deployer.check_schema else without_schemas(self.chart)
        given = HelmValues(release.documents, release.flags)
        if suffix := release.version_suffix:
            chart = with_version_suffix(chart, suffix.text.format(self.base_chart.short_revision))
        overlays = tuple(each.up_to(None) for each in release.post_renderers)
        before = self.varied_from or self.edited_from
        earlier = before.renderer if before and not before.input_errors else None
        return Renderer(chart, self._target(), given, release.values, self.run.budget, overlays, earlier)

    @cached_property
    def renderer(self) -> Renderer:
        renderer = self.renderer_with_schemas
        error = renderer.actual.error
        if error.startswith(SCHEMA_HEADER) and UNREACHABLE_SCHEMA.search(error):
            renderer = replace(renderer, chart=without_schemas(renderer.chart))
        renderer = self.cluster_state.settled(renderer, self.chart, self.crds)
        self.run.secrets.update(self.cluster_state.secrets_in(self.chart, renderer.actual))
        return renderer

    @property
    def schema_out_of_reach(self) -> bool:
        return self.renderer.chart is not self.renderer_with_schemas.chart

    @property
    def render(self) -> Render:
        return Render("", "The input could not be read.") if self.input_errors else self.renderer.actual

    @property
    def objects(self) -> Objects:
        return self.render.objects

    @cached_property
    def without_schema(self) -> "Evaluation":
        """As if the deployer skipped the chart's schema, which shows what lies behind its complaints."""
        release = replace(self.release, deployer=replace(self.release.deployer, check_schema=False))
        return Evaluation(self.run, self.request, release)

    @cached_property
    def edit_effects(self) -> tuple[ObjectDiff, ...]:
        """What a candidate fix changes in the manifests."""
        before = self.edited_from
        is_shown = before and before.render.has_output and self.render.has_output
        return differences(before.renderer, self.renderer, {}) if before and is_shown else ()

    @cached_property
    def submission(self) -> Submission:
        deployer = self.release.deployer
        return Submission(
            deployer.client.family,
            int(deployer.helm_version[0]),
            deployer.server_side,
            self.release.name,
            self.release.namespace,
            deployer.run_hooks,
            self.crds,
            deployer.validates,
            deployer.replaces,
            deployer.takes_ownership,
            minor_of(self.renderer_with_schemas.target.kube_version),
        )

    @cached_property
    def violations(self) -> list[Violation]:
        if self.render.error:
            return []
        found = self.cluster.judge(self.render.documents, self.submission, self.contents)
        if (installed := self.installed) and not installed.render.error:
            staying = [each for each in installed.render.documents if not self._moves(each, installed)]
            found = found + self.cluster.judge_upgrade(
                staying, self.render.documents, self.submission, installed.crds, self.contents
            )
        return found

    def _moves(self, old: Document, installed: "Evaluation") -> bool:
        """What follows the release to another namespace is created there, and not changed."""
        if installed.release.namespace == self.release.namespace:
            return False
        return any(not obj.namespace and self.cluster.is_namespaced(obj, installed.crds) for obj in objects_in([old]))

    @cached_property
    def installed(self) -> "Evaluation | None":
        """The release that this one upgrades."""
        request = self.request
        if not self.is_upgrade:
            return None
        inputs = request.inputs if request.upgrade_from_values is None else request.upgrade_from_values
        return self.with_inputs(inputs, request.upgrade_from, request.upgrade_from_version)

    def with_inputs(
        self, inputs: tuple[File, ...], chart: str | None = None, version: str | None = None
    ) -> "Evaluation":
        """Another deployment, without the user's edits to the chart. What its inputs do not say is as in this one."""
        own, request = self.release, other_request(self.release, self.request, inputs)
        identity = other_identity(own, self.request, request)
        if chart:
            identity = replace(identity, chart=ChartReference(chart, version=version or ""))
        elif version and identity.chart:
            identity = replace(identity, chart=replace(identity.chart, version=version))
        files_are_the_chart = self.has_chart and own.chart not in self.run.charts
        plain = replace(
            request, compare_values=None, upgrade_from=None, upgrade_from_version=None, upgrade_from_values=None
        )

        def evaluation_of(identity: Identity) -> Evaluation:
            files = request.chart_files if files_are_the_chart and identity.names_chart(own.chart) else ()
            return Evaluation(
                self.run, replace(plain, chart_files=files), identity.given_to(read_release(request), own)
            )

        other = evaluation_of(identity)
        if not chart and identity.is_folder and not other.has_chart:  # an old paste is often kept away from its chart
            other = evaluation_of(identity := replace(identity, chart=own.chart))
        if other.release.wanted_files and other.has_chart:
            return replace(other, release=identity.given_to(read_with_chart(request, other.published_chart), own))
        return other

    def with_values(self, values: Tree) -> "Evaluation":
        given = helm_values(values)
        return replace(self, release=replace(self.release, values=values, documents=given.documents, flags=given.flags))

    @cached_property
    def choices(self) -> list[Setting]:
        """Without stand-ins and copies of a default: people often start from the chart's whole values.yaml."""
        defaults = default_values(self.chart)
        own = (setting for setting in self.release.settings if not setting.stand_in)
        return [setting for setting in own if not same(setting.value, value_at(defaults, setting.path))]

    def settings_under(self, path: KeyPath) -> list[Setting]:
        return self._settings_by_ancestor.get(path, [])

    @cached_property
    def _settings_by_ancestor(self) -> dict[KeyPath, list[Setting]]:
        found: dict[KeyPath, list[Setting]] = {}
        for setting in self.release.settings:
            for length in range(len(setting.path) + 1):
                found.setdefault(setting.path[:length], []).append(setting)
        return found

    @property
    def is_upgrade(self) -> bool:
        request = self.request
        return bool(request.upgrade_from or request.upgrade_from_version or request.upgrade_from_values is not None)

    @property
    def offline_target(self) -> Target:
        release = self.release
        return Target(release.deployer.helm_version, release.name, release.namespace, f"{DEFAULT_KUBE_VERSION}.0", ())

    def _target(self) -> Target:
        release = self.release
        live = release.deployer.client.renders_against_cluster
        suffix = vendor_suffix(release.kube_version) if live else ""
        apis = (*self.cluster.api_versions, *(crd_api_versions(self.crds) if live else ()))
        bare = replace(
            self.offline_target,
            kube_version=rendered_kube_version(release.kube_version, self.cluster.version) + suffix,
            api_versions=apis,
            exact_apis=live,
            upgrade=self.is_upgrade and live,
        )
        return self.cluster_state.target(bare, self.chart, self.crds)


def rendered_kube_version(wanted: str, served: str) -> str:
    """Templates see the version asked for, even where the nearest API server has to judge their output."""
    steps = wanted.strip().lstrip("vV").partition("-")[0].partition("+")[0].split(".")
    if len(steps) == 3 and steps[2].isdecimal():
        return ".".join(steps)
    return served if steps[:2] == served.split(".")[: len(steps[:2])] else ".".join([*steps[:2], "0"])


def _edited(chart: Chart, files: tuple[File, ...]) -> Chart:
    for file in files:
        steps = file.name.split("/")
        if not file.name.startswith(CHART_PREFIX) or {"", ".", ".."} & set(steps) or not file.name.isprintable():
            raise BadRequest(f"{file.name!r} is no name for a chart's file; one looks like chart/templates/app.yaml.")
    return chart.with_files(*files)


def _read_crds(chart: Chart, enabled: tuple[Scope, ...]) -> list[tuple[str, str]]:
    return [
        (scope.source + name.removeprefix(scope.folder), text)
        for scope in enabled
        for name in sorted(chart.files)
        if name.startswith(scope.folder + "crds/") and name.lower().endswith((".yaml", ".yml", ".json"))
        for text in document.parts_of(chart.file(name).text)
    ]
