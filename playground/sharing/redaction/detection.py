"""Runs every detector on a request."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from playground.charts.chart import Chart
from playground.check import requests_in
from playground.common.errors import BadRequest
from playground.evaluate import Evaluation, Run, Services
from playground.inputs.kustomize.remote_bases import secrets_in_addresses
from playground.request import CheckRequest
from playground.sharing.bases import evaluations
from playground.sharing.redaction import names
from playground.sharing.redaction.chart_files import texts_in
from playground.sharing.redaction.cluster import find_in_generators, find_in_secrets
from playground.sharing.redaction.settings import find_in_settings
from playground.sharing.redaction.texts import texts_of
from playground.sharing.redaction.vault import BY_NAME, Vault

IN_ADDRESS = "a URL's password"


def releases_of(request: CheckRequest, services: Services) -> list[Evaluation]:
    """Every release that the request describes. The one that is checked comes first."""
    found = [evaluation for _, evaluation in evaluations(request, services)]
    for main in found[:1]:
        with suppress(BadRequest):
            found += [main.with_inputs(request.compare_values)] if request.compare_values else []
        whole = replace(request, resource=main.release.resource)
        for other in requests_in(whole, services) if main.release.resources[1:] else ():
            with suppress(BadRequest):
                if other.resource != whole.resource:
                    found.append(Run(services).evaluate(other))
    return found


def find_secrets(
    request: CheckRequest, releases: Sequence[Evaluation], chart: Chart | None, mask: Iterable[str], keep: Iterable[str]
) -> Vault:
    defaults = texts_in(chart).get("values.yaml", "") if chart and not chart.private else ""
    public_lines = frozenset(map(str.strip, defaults.splitlines()))
    vault = Vault(frozenset(keep), frozenset(_public_names(releases)), public_lines)
    for text in filter(None, map(str.strip, mask)):
        vault.add_exact(text)
    for evaluation in releases:
        find_in_settings(evaluation, vault)
    sides = (request.inputs, request.compare_values or (), request.upgrade_from_values or ())
    remote = (base.files for base in request.remote_bases)
    find_in_secrets(tuple(chain(*sides, *remote, request.cluster)), [each.release for each in releases], vault)
    for files in sides:
        find_in_generators(files, request.remote_bases, vault)
        for secret in secrets_in_addresses(replace(request, inputs=files)):
            vault.add(secret, IN_ADDRESS)
    vault.scan(text.content for text in texts_of(request))
    for name, value in request.stand_ins.items():
        if names.is_credential(name.strip("${}")) or name.strip("${}").rpartition(".")[2] in vault.names:
            vault.pin(value, (0, len(value)), BY_NAME)
    return vault


def _public_names(releases: Sequence[Evaluation]) -> Iterator[str]:
    for main in releases[:1]:
        yield from (main.release.name, main.release.namespace)
        yield from [main.chart.name] if main.has_chart else []
