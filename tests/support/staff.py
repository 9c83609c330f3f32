"""Accounts on the shared server, and clients that are signed in."""

import re
from contextlib import contextmanager

import httpx
import pytest

from tests.support.stack import eventually

PASSWORD = "a test's own password"
ACCOUNTS = f"""
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from django.contrib.auth.models import User
password = PBKDF2PasswordHasher().encode({PASSWORD!r}, "a-salt-that-is-long-enough-to-be-kept")
for name in ("maintainer", "colleague", "leaver", "outsider"):
    User.objects.create(username=name, password=password, is_staff=name != "outsider")
"""


def bug_report(values, facts=""):
    return f"It fails for me\n\n{facts}\n\nMy values:\n\n```yaml\n{values}```\n"


def renamed(files):
    """The shop's ConfigMap template, under another name."""
    return {path.replace("configmap", "settings/map"): content for path, content in files.items()}


class Desk(httpx.Client):
    """Sends forms as a browser does."""

    def submit(self, path, **fields):
        self.get("/triage/login") if "csrftoken" not in self.cookies else None
        return self.post(path, data={"csrfmiddlewaretoken": self.cookies["csrftoken"], **fields})

    def sign_in(self, name, password=PASSWORD):
        return self.submit("/triage/login", username=name, password=password)

    def new_token(self, name="support"):
        return re.search(r"cpg_\w+", self.get(self.submit("/triage/tokens", name=name).headers["Location"]).text)[0]


@contextmanager
def desk_of(stack, name=None):
    with Desk(base_url=stack.url, timeout=120, trust_env=False) as desk:
        assert not name or desk.sign_in(name).status_code == 302
        yield desk


class Bot(httpx.Client):
    def ask(self, method, path, body=None, **params):
        response = self.request(method, path, json=body, params=params)
        assert response.is_success, response.text
        return response.content and response.json()

    def group_of(self, link):
        return self.ask("GET", f"groups/{self.ask('GET', 'repros/' + link['id'])['group']}")

    def imported(self, reports, **batch):
        """Each report's `link`, or its `error`."""
        return self.finished("imports", self.ask("POST", "imports", {"reports": reports, **batch}))["results"]

    def finished(self, kind, task):
        return eventually(lambda: (now := self.ask("GET", f"{kind}/{task['id']}"))["finished"] and now, seconds=600)


def bot_of(stack, token):
    headers = {"Authorization": f"Bearer {token}"}
    return Bot(base_url=f"{stack.url}/api/v1/triage/", headers=headers, timeout=120, trust_env=False)


@pytest.fixture(scope="session")
def staff_accounts(stack):
    stack.shell(ACCOUNTS)


@pytest.fixture(scope="session")
def desk(stack, staff_accounts):
    with desk_of(stack, "maintainer") as signed_in:
        yield signed_in


@pytest.fixture(scope="session")
def bot(stack, desk):
    with bot_of(stack, desk.new_token()) as client:
        yield client
