import json
import re
import subprocess

import pytest

from tests.support.repros import REFUSED_LABEL, request_for, share, shop
from tests.support.stack import COMMAND
from tests.support.staff import PASSWORD, bot_of, desk_of

LIST_PAGES = """
import json
from playground.triage.urls import urlpatterns
print(json.dumps([str(each.pattern) for each in urlpatterns if each.name != "login"]))
"""


@pytest.fixture(scope="module")
def routes(stack):
    """Every page, by both methods, and every operation of the API."""
    pages = [re.sub(r"<.*?>", "1", f"/{route}") for route in json.loads(stack.shell(LIST_PAGES))]
    described = stack.http.get("/api/v1/openapi.json").json()["paths"]
    operations = [
        (method, path.replace("{id}", "1")) for path in described if "triage" in path for method in described[path]
    ]
    assert len(pages) > 10 and len(operations) > 10
    return [(method, page) for page in pages for method in ("get", "post")] + operations


def answers(client, routes):
    headers = {"X-CSRFToken": client.cookies["csrftoken"]}
    responses = (client.request(method, path, headers=headers) for method, path in routes)
    return {(each.status_code, each.headers.get("Location", "").partition("?")[0]) for each in responses}


def test_no_route_answers_a_visitor(stack, routes):
    with desk_of(stack) as visitor:
        visitor.get("/triage/login")
        assert answers(visitor, routes) == {(302, "/triage/login"), (401, "")}
        visitor.headers["Authorization"] = "Bearer cpg_guessed"
        assert answers(visitor, routes) == {(302, "/triage/login"), (401, "")}


def test_no_route_answers_someone_who_has_left_the_staff_nor_their_bot(stack, staff_accounts, routes):
    with desk_of(stack, "leaver") as leaver, bot_of(stack, leaver.new_token()) as bot:
        assert leaver.get("/triage/").status_code == bot.get("groups").status_code == 200
        with stack.database() as database:
            database.execute("UPDATE auth_user SET is_staff = 0 WHERE username = 'leaver'")
        assert answers(leaver, routes) == {(403, ""), (401, "")}
        assert bot.get("groups").status_code == 401


def test_only_staff_can_sign_in(stack, staff_accounts):
    with desk_of(stack) as visitor:
        assert "not the name and password" in visitor.sign_in("outsider").text
        assert "sessionid" not in visitor.cookies


def test_the_documented_command_makes_the_first_account(stack):
    environment = stack.environment | {"DJANGO_SUPERUSER_PASSWORD": "chosen by the operator"}
    options = ["--noinput", "--username=first", "--email=first@example.com"]
    subprocess.run([*COMMAND, "manage", "createsuperuser", *options], env=environment, check=True, capture_output=True)
    with desk_of(stack) as first:
        assert first.sign_in("first", "chosen by the operator").headers["Location"] == "/triage/"


def test_failed_sign_ins_are_limited_and_good_ones_do_not_count(stack, staff_accounts):
    client_counter = "rate:LOGINS_PER_HOUR:127.0.0.1"
    stack.redis.set(client_counter, 19, ex=60)
    try:
        with desk_of(stack, "colleague"), desk_of(stack) as guesser:
            assert guesser.sign_in("colleague", "wrong").status_code == 200
            refused = guesser.sign_in("colleague")
            assert refused.status_code == 429 and "PLAYGROUND_MAX_LOGINS_PER_HOUR" in refused.text
            stack.redis.delete(client_counter)
            for counter in stack.redis.keys("rate:LOGINS_PER_HOUR:account:*"):
                stack.redis.set(counter, 20, ex=60)
            assert guesser.sign_in(" Colleague").status_code == 429
    finally:
        stack.redis.delete(client_counter, *stack.redis.keys("rate:LOGINS_PER_HOUR:*"))


def test_a_token_is_stored_hashed_and_can_be_revoked(stack, desk):
    token = desk.new_token("short-lived")
    with stack.database() as database, bot_of(stack, token) as bot:
        assert token not in "".join(database.iterdump())
        assert bot.get("groups").status_code == 200
        desk.submit(re.search(r"/triage/tokens/\d+/revoke", desk.get("/triage/tokens").text)[0])
        assert bot.get("groups").status_code == 401


def test_a_form_sent_after_sign_in_expired_leads_back_only_within_the_site(stack, staff_accounts):
    with desk_of(stack) as visitor:
        fields = {"username": "colleague", "password": PASSWORD, "next": "https://elsewhere.example/"}
        assert visitor.submit("/triage/login", **fields).headers["Location"] == "/triage/"


def test_a_session_changes_nothing_without_its_csrf_token(stack, desk, bot, chart_repository):
    link = share(stack, request_for(chart_repository.add(shop()), REFUSED_LABEL))
    assert desk.delete(f"/api/v1/triage/repros/{link['id']}").status_code == 403
    assert desk.post(f"/triage/repros/{link['id']}/delete").status_code == 403
    assert stack.http.get(link["url"]).status_code == 200
