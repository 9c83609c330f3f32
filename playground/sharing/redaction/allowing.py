"""Gathers the harmless words of one request: its charts', Kubernetes', and its own keys."""

from collections.abc import Iterable, Iterator, Sequence

from playground.charts.chart import Chart
from playground.cluster import Cluster
from playground.common.caches import Cache
from playground.evaluate import Evaluation
from playground.sharing.bases import origin_of
from playground.sharing.redaction.chart_files import published_terms
from playground.sharing.redaction.cluster import public_texts
from playground.sharing.redaction.keys import key_words
from playground.sharing.redaction.vocabulary import Vocabulary, terms_in
from playground.sharing.redaction.words import words_in

_schema_terms: Cache[frozenset[str]] = Cache(16)


def vocabulary_for(
    texts: Iterable[str], releases: Sequence[Evaluation], charts: Iterable[Chart], publish_chart: bool
) -> Vocabulary:
    vocabulary = Vocabulary()
    for main in releases[:1]:
        vocabulary.add(_kubernetes_terms(main.cluster))
        vocabulary.add(terms_in(public_texts(main)))
    for chart in charts:
        vocabulary.add(terms_in([chart.name, chart.version, origin_of(chart)]))  # a link always shows these
        vocabulary.add(published_terms(chart) if publish_chart or not chart.private else ())
    vocabulary.add_keys([*(word for text in texts for word in key_words(text)), *_read_keys(releases)])
    return vocabulary


def _kubernetes_terms(cluster: Cluster) -> frozenset[str]:
    return _schema_terms.get(cluster.version, lambda: terms_in([cluster.openapi_text()]))


def _read_keys(releases: Sequence[Evaluation]) -> Iterator[str]:
    """As the readers found them, such as in `--set`. What follows a comma in a value only looks like a key."""
    for release in (each.release for each in releases):
        strays = {path for each in release.reshaped for path in each.strays}
        settings = [*release.settings, *(lost.loser for lost in release.overridden)]
        paths = {each.path for each in settings} - strays | {each.path for each in release.reshaped}
        yield from (word for path in paths for step in path if isinstance(step, str) for word in words_in(step))
