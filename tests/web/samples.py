"""A small chart, and checks of it."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

from playground.charts.archive import pack
from tests.support.stack import events_of

CHART = {
    "Chart.yaml": "apiVersion: v2\nname: note\nversion: 1.0.0\n",
    "values.yaml": "# What the note says.\ntext: hello\nlabels: {}\n",
    "templates/note.yaml": """\
apiVersion: v1
kind: ConfigMap
metadata:
  name: note
  {{- with .Values.labels }}
  labels:
    {{- toYaml . | nindent 4 }}
  {{- end }}
data:
  text: {{ .Values.text | quote }}
""",
}
ARCHIVE = pack({name: text.encode() for name, text in CHART.items()})
REFUSED = "labels:\n  public: true\n"


def check_of(values="", **options):
    """Never the same request twice, so never answered from the cache."""
    chart_files = [] if "chart" in options else [{"name": f"chart/{n}", "text": text} for n, text in CHART.items()]
    return {
        "inputs": [{"name": "values.yaml", "text": f"{values}# {uuid4()}\n"}],
        "chart_files": chart_files,
        **options,
    }


class Repository(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.release()
        self.server.opened.wait()
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(ARCHIVE)))
        self.end_headers()
        self.wfile.write(ARCHIVE)

    def log_message(self, *_):
        pass


@contextmanager
def held_chart():
    """Serves the chart only once `opened` is set, so that a test decides for how long a check runs."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Repository) as server:
        server.handle_error = lambda *_: None  # its client may have been killed
        server.asked, server.opened, server.status = threading.Semaphore(0), threading.Event(), 200
        server.check = lambda: check_of(chart=f"http://127.0.0.1:{server.server_port}/{uuid4()}/note-1.0.0.tgz")
        server.wait_until_asked = lambda: server.asked.acquire(timeout=60)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.opened.set()
            server.shutdown()


def client(number):
    return {"X-Forwarded-For": f"192.0.2.{number}"}


def outcome(stack, job):
    return list(events_of(stack.http.get(f"{job}/events")))[-1]


def start(stack, body, path="checks", headers=None, **params):
    response = stack.http.post(f"/api/v1/{path}", json=body, params=params, headers=headers)
    assert response.status_code == 202, response.text
    return f"/api/v1/{path}/{response.json()['id']}"
