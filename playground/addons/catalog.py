"""The well-known add-ons, and where each one's makers publish its CRDs."""

from dataclasses import dataclass

from playground.charts.reference import ChartReference
from playground.charts.wellknown import REPOSITORIES
from playground.manifests.kube_object import GroupKind, group_of


@dataclass(frozen=True)
class ReleaseAsset:
    """A file of manifests among a GitHub release's assets."""

    repository: str
    name: str

    def url(self, version: str) -> str:
        release = f"download/v{version.removeprefix('v')}" if version else "latest/download"
        return f"https://github.com/{self.repository}/releases/{release}/{self.name}"


@dataclass(frozen=True)
class AddOn:
    name: str
    source: ChartReference | ReleaseAsset
    apis: tuple[str, ...]  # those that its newest version serves
    kinds: tuple[str, ...] = ()  # only where it shares its group with others
    older: str = ""  # a version that serves the APIs which the newest has dropped
    older_groups: tuple[str, ...] = ()

    @property
    def groups(self) -> set[str]:
        return {*map(group_of, self.apis), *self.older_groups}

    def has(self, group_kind: GroupKind) -> bool:
        return group_kind[0] in self.groups and (not self.kinds or group_kind[1] in self.kinds)


def _chart(repository: str, name: str) -> ChartReference:
    return ChartReference(name, REPOSITORIES[repository])


def _apis(domain: str, **versions: str) -> tuple[str, ...]:
    """Each keyword is a subdomain; `own` is the domain itself."""
    groups = {name: domain if name == "own" else f"{name}.{domain}" for name in versions}
    return tuple(f"{groups[name]}/{version}" for name, own in versions.items() for version in own.split())


def _argo(name: str, kinds: str) -> AddOn:
    return AddOn(name, _chart("argo", name), ("argoproj.io/v1alpha1",), tuple(kinds.split()))


ADD_ONS = (
    AddOn(
        "prometheus-operator",
        _chart("prometheus-community", "prometheus-operator-crds"),
        _apis("monitoring.coreos.com", own="v1 v1alpha1"),
    ),
    AddOn("cert-manager", _chart("jetstack", "cert-manager"), _apis("cert-manager.io", own="v1", acme="v1")),
    AddOn(
        "gateway-api",
        # The experimental channel has all that the standard one has, so neither channel's users get a false error.
        ReleaseAsset("kubernetes-sigs/gateway-api", "experimental-install.yaml"),
        (
            *_apis("gateway.networking.k8s.io", own="v1 v1beta1 v1alpha2 v1alpha3"),
            "gateway.networking.x-k8s.io/v1alpha1",
        ),
        older="1.1.0",
    ),
    AddOn(
        "external-secrets",
        _chart("external-secrets", "external-secrets"),
        _apis("external-secrets.io", own="v1 v1alpha1", generators="v1alpha1"),
        older="0.16.2",
    ),
    AddOn(
        "istio",
        _chart("istio", "base"),
        _apis(
            "istio.io",
            networking="v1 v1beta1 v1alpha3",
            security="v1 v1beta1",
            telemetry="v1 v1alpha1",
            extensions="v1alpha1",
        ),
    ),
    AddOn(
        "traefik",
        _chart("traefik", "traefik"),
        _apis("traefik.io", own="v1alpha1", hub="v1alpha1"),
        older="27.0.2",
        older_groups=("traefik.containo.us",),
    ),
    AddOn("keda", _chart("kedacore", "keda"), _apis("keda.sh", own="v1alpha1", eventing="v1alpha1")),
    _argo("argo-cd", "Application ApplicationSet AppProject"),
    _argo("argo-rollouts", "Rollout AnalysisRun AnalysisTemplate ClusterAnalysisTemplate Experiment"),
    _argo("argo-workflows", "Workflow WorkflowTemplate ClusterWorkflowTemplate CronWorkflow WorkflowEventBinding"),
    _argo("argo-events", "EventBus EventSource Sensor"),
    AddOn(
        "flux",
        ReleaseAsset("fluxcd/flux2", "install.yaml"),
        _apis("toolkit.fluxcd.io", helm="v2", kustomize="v1", source="v1", notification="v1 v1beta3", image="v1"),
        older="2.6.4",
    ),
    AddOn("vpa", _chart("autoscaler", "vertical-pod-autoscaler"), ("autoscaling.k8s.io/v1",)),
    AddOn("cloudnative-pg", _chart("cnpg", "cloudnative-pg"), ("postgresql.cnpg.io/v1",)),
    AddOn("rook-ceph", _chart("rook-release", "rook-ceph"), ("ceph.rook.io/v1",)),
    AddOn(
        "grafana-operator",
        ChartReference("grafana-operator", "oci://ghcr.io/grafana/helm-charts"),
        ("grafana.integreatly.org/v1beta1",),
    ),
    AddOn(
        "actions-runner-controller",
        ChartReference("gha-runner-scale-set-controller", "oci://ghcr.io/actions/actions-runner-controller-charts"),
        ("actions.github.com/v1alpha1",),
    ),
)
BY_NAME = {add_on.name: add_on for add_on in ADD_ONS}


def maker_of(group_kind: GroupKind) -> AddOn | None:
    return next((add_on for add_on in ADD_ONS if add_on.has(group_kind)), None)


def in_group(group: str) -> list[AddOn]:
    return [add_on for add_on in ADD_ONS if group in add_on.groups]
