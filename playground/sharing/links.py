"""Publishing, reading and deleting links. None of it needs Redis or a worker."""

import hashlib
import secrets
from collections.abc import Iterator

import msgspec
from django.conf import settings
from django.db import transaction
from django.db.models.functions import Length
from django.dispatch import Signal
from django.http import HttpRequest

from playground.common import limits
from playground.sharing import markdown
from playground.sharing.frozen import INSTALLED, MAIN, Draft, Frozen, Json, thaw
from playground.sharing.models import Archive, Link, Usage
from playground.sharing.references import reference_to
from playground.web.expiry import forget_deleted_bytes

ID_BYTES = 12
CHART_FIELDS = {MAIN: ("chart", "version"), INSTALLED: ("upgrade_from", "upgrade_from_version")}
published = Signal()  # with `link`, `frozen` and `imported`, inside the transaction


def hashed(token: str) -> str:
    """Tokens are long and random, so a fast hash is enough."""
    return hashlib.sha256(token.encode()).hexdigest()


@transaction.atomic
def publish(draft: Draft, imported: bool = False) -> tuple[Link, str]:
    """The link, and the token that deletes it."""
    usage, text, token = _locked_usage(), msgspec.json.encode(draft.frozen).decode(), secrets.token_hex(20)
    held = set(Archive.objects.filter(digest__in=draft.archives).values_list("digest", flat=True))
    new = [Archive(digest, data) for digest, data in draft.archives.items() if digest not in held]
    usage.size += len(text.encode()) + sum(len(archive.data) for archive in new)
    limits.SHARED_BYTES.enforce(usage.size)
    usage.save()
    Archive.objects.bulk_create(new)
    link = Link.objects.create(id=_new_id(), delete_token_hash=hashed(token), frozen=text)
    link.archives.add(*draft.archives)  # type: ignore[arg-type]
    published.send(Link, link=link, frozen=draft.frozen, imported=imported)
    return link, token


@transaction.atomic
def delete(link_id: str) -> None:
    usage = _locked_usage()
    if link := Link.objects.filter(id=link_id).first():
        digests = list(link.archives.values_list("digest", flat=True))
        link.delete()
        unused = Archive.objects.filter(digest__in=digests, links=None)
        usage.size -= len(link.frozen.encode()) + sum(unused.values_list(Length("data"), flat=True))
        unused.only("digest").delete()
        usage.save()
        transaction.on_commit(forget_deleted_bytes)


def _locked_usage() -> Usage:
    return Usage.objects.select_for_update().get_or_create(id=1)[0]


def _new_id() -> str:
    """Letters and digits only: chat programs cut a link short at a trailing dash or underscore."""
    return secrets.token_urlsafe(ID_BYTES).replace("-", "a").replace("_", "b")


def url_of(link_id: str, request: HttpRequest) -> str:
    path = f"/s/{link_id}"
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def opened(link: Link, request: HttpRequest) -> Json:
    frozen, url = thaw(link.frozen), url_of(link.id, request)
    return frozen.shown() | {
        "id": link.id,
        "url": url,
        "created": link.created.isoformat(timespec="seconds"),
        "download_url": f"/api/v1/links/{link.id}/download",
        "markdown": markdown.with_link(frozen.markdown, url),
        "masked": msgspec.to_builtins(frozen.masked),
        "needed": msgspec.to_builtins(frozen.needed),
        "rerun": rerun(link.id, frozen),
        "origins": dict(_origins(link.id, frozen)),
    }


def rerun(link_id: str, frozen: Frozen) -> Json:
    setup = frozen.report["setup"]
    request = frozen.request | {name: setup[name] or None for name in ("deployer", "helm_version", "kube_version")}
    if len(setup["resources"]) > 1:  # the frozen chart is this one's
        request["resource"] = setup["resource"]
    for role, (chart, version) in CHART_FIELDS.items():
        if role in frozen.charts:
            request |= {chart: reference_to(link_id, role), version: frozen.charts[role].version}
    return request


def _origins(link_id: str, frozen: Frozen) -> Iterator[tuple[str, dict[str, str | None]]]:
    """The fields that replace each reference to the link once it is deleted. A private chart goes with its link."""
    for role, chart in frozen.charts.items():
        chart_field, version_field = CHART_FIELDS[role]
        if chart.is_scratch or chart.origin.startswith("git+"):  # in git, a version would be taken for a revision
            yield reference_to(link_id, role), {chart_field: chart.origin or None, version_field: None}
        elif chart.origin:
            yield reference_to(link_id, role), {chart_field: chart.origin}
