"""Against the real registry, which takes tokens that a server of ours signs. Real Helm pushes the charts."""

import base64
import hashlib
import json
import re
import subprocess
import time
from dataclasses import dataclass

import pytest
import yaml
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding

from playground.charts.access import Credential
from playground.charts.archive import pack
from playground.charts.reference import ChartReference
from playground.common.errors import BadRequest, Unavailable
from playground.tools import programs
from tests.charts.certificates import self_signed
from tests.support.repositories import Reply, WebServer, basic, chart_files

PUSHED = {"public": ["1.0.0", "1.1.0+build", "2.0.0-rc.1", "v3.0.0"], "private": ["1.0.0"]}


class TokenServer(WebServer):
    def __init__(self, folder):
        super().__init__()
        self.key, self.certificate = self_signed(folder, "tokens.test")
        self.routes["/token"], self.open_to_all = self._issue, True

    def _issue(self, request):
        member = self.open_to_all or request.headers["Authorization"] == basic("reader", "hunter2")
        scopes = [scope.split(":") for scope in request.query.get("scope", [])]
        access = [
            {"type": kind, "name": name, "actions": actions.split(",")}
            for kind, name, actions in scopes
            if member or name.startswith("public/")
        ]
        certificate = base64.b64encode(self.certificate.public_bytes(serialization.Encoding.DER)).decode()
        claims = {"iss": "tests", "aud": request.query["service"][0], "exp": int(time.time()) + 600, "access": access}
        signed = b".".join(
            encoded(json.dumps(part).encode()) for part in ({"alg": "RS256", "x5c": [certificate]}, claims)
        )
        token = signed + b"." + encoded(self.key.sign(signed, padding.PKCS1v15(), hashes.SHA256()))
        return Reply(json.dumps({"token": token.decode()}).encode())


def encoded(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=")


@dataclass
class Registry:
    host: str
    tokens: TokenServer
    digests: dict


def push(folder, host, project, version):
    (folder / "chart.tgz").write_bytes(pack(chart_files("demo", version)))
    command = [programs.helm("3").path(), "push", folder / "chart.tgz", f"oci://{host}/{project}", "--plain-http"]
    done = subprocess.run(command, env={"HOME": folder}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return re.search(r"sha256:\w+", done.stdout + done.stderr)[0]


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    folder = tmp_path_factory.mktemp("registry")
    with TokenServer(folder) as tokens, (folder / "log").open("w") as log:
        token = {"realm": f"{tokens.origin}/token", "service": "registry", "issuer": "tests"}
        settings = {
            "version": "0.1",
            "storage": {"filesystem": {"rootdirectory": str(folder / "data")}},
            "http": {"addr": "127.0.0.1:0"},
            "auth": {"token": token | {"rootcertbundle": str(folder / "cert.pem")}},
        }
        (folder / "config.yml").write_text(yaml.safe_dump(settings))
        with subprocess.Popen(["docker-registry", "serve", folder / "config.yml"], stdout=log, stderr=log) as process:
            try:
                while not (listening := re.search(r"listening on ([\d.:]+)", (folder / "log").read_text())):
                    assert process.poll() is None, (folder / "log").read_text()
                    time.sleep(0.02)
                host = listening[1]
                digests = {(p, version): push(folder, host, p, version) for p in PUSHED for version in PUSHED[p]}
                tokens.open_to_all = False
                yield Registry(host, tokens, digests)
            finally:
                process.kill()


@pytest.mark.parametrize(
    ("suffix", "wanted", "version"),
    [
        ("", "", "1.1.0+build"),
        ("", "1.1.0+build", "1.1.0+build"),
        ("", "1.0.x", "1.0.0"),
        ("", ">=1.0.0-0", "2.0.0-rc.1"),
        ("", "v3.0.0", "v3.0.0"),
        (":1.0.0", "", "1.0.0"),
        (":1.0.0", "2.0.0-rc.1", "2.0.0-rc.1"),
    ],
)
def test_a_chart_is_pulled_with_an_anonymous_token(resolve, registry, suffix, wanted, version):
    chart = resolve(f"oci://{registry.host}/public/demo{suffix}", wanted)
    assert (chart.files, chart.private) == (chart_files("demo", version), False)
    assert chart.reference == f"oci://{registry.host}/public/demo"


def test_a_digest_stays_in_the_reference(resolve, registry):
    reference = f"oci://{registry.host}/public/demo@{registry.digests['public', '1.0.0']}"
    assert resolve(reference).reference == resolve(reference, "1.0.0").reference == reference


def test_versions_are_the_tags(make_chart_source, registry):
    reference = ChartReference("demo", f"oci://{registry.host}/public")
    assert make_chart_source().versions(reference) == PUSHED["public"][::-1]


def test_a_short_version_is_a_literal_tag_as_in_helm(resolve, registry):
    with pytest.raises(BadRequest, match=r"no version matching '1.0'. The newest are v3.0.0, 2.0.0-rc.1"):
        resolve(f"oci://{registry.host}/public/demo", "1.0")


def test_an_unknown_chart_is_named(resolve, registry):
    with pytest.raises(BadRequest, match=r"public/nothing.*not found"):
        resolve(f"oci://{registry.host}/public/nothing", "1.0.0")


def test_an_index_may_point_into_a_registry(resolve, registry, chart_repository):
    reference = chart_repository.add(chart_files(), urls=[f"oci://{registry.host}/public/demo:1.0.0"])
    assert (resolve(reference).files, resolve(reference).reference) == (chart_files(), reference)


def test_a_dependency_may_be_in_a_registry(resolve, make_chart_source, registry):
    needs = [{"name": "demo", "version": "~1.0", "repository": f"oci://{registry.host}/public"}]
    chart = resolve(make_chart_source().upload(pack(chart_files("app", dependencies=needs))))
    assert chart.files["charts/demo/Chart.yaml"] == chart_files()["Chart.yaml"]


def test_a_private_chart_needs_credentials_for_the_realm_too_and_a_signed_in_visitor(resolve, registry):
    reference = f"oci://{registry.host}/private/demo:1.0.0"
    own, realms = (Credential(url, "reader", "hunter2") for url in (f"https://{registry.host}", registry.tokens.origin))
    registry.tokens.requests.clear()
    for credentials, signed_in in ((own,), True), ((realms,), True):
        with pytest.raises(BadRequest, match="HTTP 401"):
            resolve(reference, credentials=credentials, signed_in=signed_in)
    assert {request.headers["Authorization"] for request in registry.tokens.requests} == {None}
    assert resolve(reference, credentials=(own, realms), signed_in=True).private
    with pytest.raises(BadRequest, match="HTTP 401"):
        resolve(reference, credentials=(own, realms))


def serve_manifest(server, media_type, blob):
    digest = f"sha256:{hashlib.sha256(pack(chart_files())).hexdigest()}"
    manifest = {"layers": [{"mediaType": media_type, "digest": digest}]}
    server.routes["/v2/demo/manifests/1.0.0"] = json.dumps(manifest).encode()
    server.routes[f"/v2/demo/blobs/{digest}"] = blob
    return f"oci://{server.host}/demo:1.0.0"


def test_a_registry_may_ask_for_the_password_itself(resolve, chart_repository):
    chart_repository.require_password("reader", "hunter2")
    reference = serve_manifest(chart_repository, "application/tar+gzip", pack(chart_files()))
    credentials = (Credential(f"https://{chart_repository.host}", "reader", "hunter2"),)
    assert resolve(reference, credentials=credentials, signed_in=True).files == chart_files()


def test_a_layer_that_differs_from_its_digest_is_refused(resolve, chart_repository):
    with pytest.raises(Unavailable, match="does not match the digest"):
        resolve(serve_manifest(chart_repository, "application/tar+gzip", pack(chart_files("other"))))


def test_a_container_image_is_called_one(resolve, chart_repository):
    with pytest.raises(BadRequest, match="container image"):
        resolve(serve_manifest(chart_repository, "application/vnd.oci.image.layer.v1.tar+gzip", b""))


def test_tags_are_read_across_pages(make_chart_source, chart_repository):
    def tags(request):
        if request.query:
            return Reply(b'{"tags": ["2.0.0", "latest"]}')
        return Reply(b'{"tags": ["1.0.0"]}', headers={"Link": '</v2/demo/tags/list?last=1.0.0>; rel="next"'})

    chart_repository.routes["/v2/demo/tags/list"] = tags
    assert make_chart_source().versions(ChartReference(f"oci://{chart_repository.host}/demo")) == ["2.0.0", "1.0.0"]


@pytest.mark.parametrize(
    ("wanted", "tag_filter", "version"),
    [("1.0", "", "1.0.0"), ("1", "", "1.1.0+build"), ("*", "", "v3.0.0"), (">=0.0.0-0", "-rc", "2.0.0-rc.1")],
)
def test_flux_takes_a_range_over_all_tags(make_chart_source, registry, wanted, tag_filter, version):
    chart = make_chart_source().resolve(ChartReference(f"oci://{registry.host}/public/demo", "", wanted, tag_filter))
    assert (chart.version, f"sha256:{chart.revision}") == (version, registry.digests["public", version])


def test_a_filter_that_is_no_regular_expression_is_named(make_chart_source, registry):
    with pytest.raises(BadRequest, match="not a regular expression"):
        make_chart_source().resolve(ChartReference(f"oci://{registry.host}/public/demo", "", "*", "(rc"))


def test_an_image_index_is_followed_to_its_chart(resolve):
    def published(kind, body):
        digest = f"sha256:{hashlib.sha256(body).hexdigest()}"
        server.routes[f"/v2/demo/{kind}/{digest}"] = Reply(body)
        return digest

    def manifest(media_type, content):
        layers = [{"mediaType": media_type, "digest": published("blobs", content)}]
        return {"digest": published("manifests", json.dumps({"layers": layers}).encode())}

    with WebServer() as server:
        chart = manifest("application/vnd.cncf.helm.chart.content.v1.tar+gzip", pack(chart_files()))
        index = json.dumps(
            {"manifests": [manifest("application/vnd.oci.image.layer.v1.tar", b"image"), chart]}
        ).encode()
        server.routes["/v2/demo/manifests/1.0.0"] = Reply(index)
        found = resolve(f"oci://{server.origin.removeprefix('http://')}/demo", "1.0.0")
    assert (found.files, found.revision) == (chart_files(), hashlib.sha256(index).hexdigest())
