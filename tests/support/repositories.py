"""Chart repositories of every kind, served on loopback.

A server may fetch from them only if it is told to: give it `PLAYGROUND_ALLOWED_CHART_HOSTS=127.0.0.1`.
"""

import base64
import gzip
import hashlib
import json
import os
import secrets
import socket
import subprocess
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
import yaml

from playground.charts.access import Access
from playground.charts.archive import pack
from playground.charts.source import Charts
from playground.charts.store import DiskStore

TEMPLATE = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}-{{ .Chart.Name }}\n"


def chart_files(name="demo", version="1.0.0", files=None, **metadata):
    """A small valid chart. `files` adds to or replaces its files; `metadata` goes into Chart.yaml."""
    described = yaml.safe_dump({"apiVersion": "v2", "name": name, "version": version, **metadata})
    texts = {"Chart.yaml": described, "values.yaml": "{}\n", "templates/configmap.yaml": TEMPLATE, **(files or {})}
    return {path: text.encode() if isinstance(text, str) else text for path, text in texts.items()}


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def basic(username, password):
    return "Basic " + base64.b64encode(f"{username}:{password}".encode()).decode()


@dataclass
class Request:
    path: str
    query: dict
    headers: Message
    body: bytes
    status: int = 0


@dataclass
class Reply:
    body: object = b""  # bytes, or pieces of it to send one by one
    status: int = 200
    headers: dict = field(default_factory=dict)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site, url = self.server.site, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(unquote(url.path), parse_qs(url.query), self.headers, body)
        reply = site.answer(request)
        request.status = reply.status
        site.requests.append(request)
        whole = isinstance(reply.body, bytes)
        self.send_response(reply.status)
        for name, value in (({"Content-Length": len(reply.body)} if whole else {}) | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        for piece in [reply.body] if whole else reply.body:
            self.wfile.write(piece)

    do_POST = do_GET

    def handle(self):
        with suppress(OSError):  # a client that refuses an answer hangs up
            super().handle()

    def log_message(self, *_):
        pass


class WebServer:
    """`routes` maps a path to bytes (served with an ETag), a Reply, or a function from Request to Reply."""

    def __init__(self, tls=None):
        self.routes, self.requests, self.authorization = {}, [], None
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.host = f"127.0.0.1:{self.port}"
        self.origin = f"{'https' if tls else 'http'}://{self.host}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def require_password(self, username, password):
        self.authorization = basic(username, password)

    def statuses(self, suffix):
        """What was answered to each request for a path that ends so."""
        return [request.status for request in self.requests if request.path.endswith(suffix)]

    def answer(self, request):
        if self.authorization and request.headers["Authorization"] != self.authorization:
            return Reply(status=401, headers={"WWW-Authenticate": 'Basic realm="charts"'})
        route = self.routes.get(request.path, Reply(status=404))
        if not isinstance(route, bytes):
            return route(request) if callable(route) else route
        etag = f'"{hashlib.sha256(route).hexdigest()}"'
        if request.headers["If-None-Match"] == etag:
            return Reply(status=304, headers={"ETag": etag})
        if request.headers["Accept-Encoding"] == "gzip":
            return Reply(gzip.compress(route, 1), headers={"ETag": etag, "Content-Encoding": "gzip"})
        return Reply(route, headers={"ETag": etag})


class ChartRepository(WebServer):
    """An index and its archives at `url`, which is never used twice, so no cache knows it."""

    def __init__(self, tls=None):
        super().__init__(tls)
        self.path = f"/charts-{secrets.token_hex(4)}"
        self.url = self.origin + self.path
        self.entries = {}
        self._publish()

    def add(self, files, **entry):
        """Publishes a chart's files (see `chart_files`), and returns a reference to it. `entry` goes into the index."""
        files = {path: text.encode() if isinstance(text, str) else text for path, text in files.items()}
        metadata, archive = yaml.safe_load(files["Chart.yaml"]), pack(files)
        name, file_name = metadata["name"], f"{metadata['name']}-{metadata['version']}.tgz"
        self.routes[f"{self.path}/{file_name}"] = archive
        others = [other for other in self.entries.get(name, []) if other["version"] != metadata["version"]]
        digest = hashlib.sha256(archive).hexdigest()
        self.entries[name] = [*others, {**metadata, "urls": [file_name], "digest": digest, **entry}]
        self._publish()
        return f"{self.url}/{name}"

    def _publish(self):
        index = {"apiVersion": "v1", "entries": self.entries}
        self.routes[f"{self.path}/index.yaml"] = yaml.dump(index, Dumper=yaml.CSafeDumper).encode()


class GitRepository(WebServer):
    """Served by git itself, over smart HTTP."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.protocol_2 = folder, True
        self.path = f"/team/charts-{secrets.token_hex(4)}"
        self.url = self.origin + self.path
        folder.mkdir()
        self.git("init", "--initial-branch=main")
        self.git("config", "uploadpack.allowReachableSHA1InWant", "true")
        for path in self.path, f"{self.path}.git":
            self.routes[f"{path}/info/refs"] = self._advertise
            self.routes[f"{path}/git-upload-pack"] = self._upload

    def commit(self, charts, tag=None):
        """`charts` maps a folder to its files. Returns the commit."""
        for path, files in charts.items():
            write_files(self.folder / path, files)
        self.git("add", "--all")
        self.git("commit", "--message", "Change charts")
        if tag:
            self.git("tag", "--annotate", "--message", tag, tag)
        return self.git("rev-parse", "HEAD").decode().strip()

    def git(self, *arguments, request=None):
        identity = ["-c", "user.name=Tests", "-c", "user.email=tests@example.com"]
        protocol = request.headers.get("Git-Protocol", "") if request and self.protocol_2 else ""
        return subprocess.run(
            ["git", *identity, *arguments],
            cwd=self.folder,
            input=request.body if request else b"",
            env={"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "GIT_PROTOCOL": protocol},
            capture_output=True,
            check=request is None,
        ).stdout

    def _advertise(self, request):
        refs = self.git("upload-pack", "--stateless-rpc", "--advertise-refs", ".", request=request)
        kind = "application/x-git-upload-pack-advertisement"
        return Reply(b"001e# service=git-upload-pack\n0000" + refs, headers={"Content-Type": kind})

    def _upload(self, request):
        result = self.git("upload-pack", "--stateless-rpc", ".", request=request)
        return Reply(result, headers={"Content-Type": "application/x-git-upload-pack-result"})


class ArtifactHub(WebServer):
    """The two calls of Artifact Hub's API that are used. Give `url` as PLAYGROUND_ARTIFACT_HUB_URL."""

    def __init__(self):
        super().__init__()
        self.path = f"/hub-{secrets.token_hex(4)}"
        self.url, self.packages = self.origin + self.path, []
        self.routes[f"{self.path}/api/v1/packages/search"] = self._search

    def add(self, repository_name, repository_url, name, **fields):
        repository = {"kind": 0, "name": repository_name, "url": repository_url, "verified_publisher": False}
        package = {"name": name, "normalized_name": name, "version": "1.0.0", "repository": repository, **fields}
        self.packages.append(package)
        self.routes[f"{self.path}/api/v1/packages/helm/{repository_name}/{name}"] = json.dumps(package).encode()

    def _search(self, request):
        if request.query["kind"] != ["0"] or not 0 < int(request.query["limit"][0]) <= 60:
            return Reply(status=400)
        found = [package for package in self.packages if request.query["ts_query_web"][0] in package["name"]]
        return Reply(json.dumps({"packages": found}).encode(), headers={"Pagination-Total-Count": len(found)})


@contextmanager
def closed_port():
    """A port of ours on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture
def chart_repository():
    with ChartRepository() as repository:
        yield repository


@pytest.fixture
def other_chart_repository():
    with ChartRepository() as repository:
        yield repository


@pytest.fixture
def git_repository(tmp_path):
    with GitRepository(tmp_path / "git-repository") as repository:
        yield repository


@pytest.fixture
def artifact_hub():
    with ArtifactHub() as hub:
        yield hub


@pytest.fixture
def unreachable_repository_url():
    with closed_port() as port:
        yield f"http://127.0.0.1:{port}/charts"


@pytest.fixture
def make_chart_source(tmp_path):
    """Takes the fields of Access. By default a server's source that may reach loopback, and has no Artifact Hub."""

    def make(**access):
        defaults = {"allowed_hosts": frozenset({"127.0.0.1"}), "artifact_hub": ""}
        return Charts(DiskStore(tmp_path / "chart-store"), Access(**defaults | access))

    return make
