"""A chart's files, as redaction sees them."""

import re
from contextlib import suppress

from playground.charts.chart import Chart
from playground.common.caches import Cache
from playground.common.limits import MIB
from playground.sharing.redaction.vocabulary import terms_in

# What makes it a chart. Its other files are values and configuration, as a paste is.
CODE = re.compile(
    r"(?:templates|crds|charts)/.*|(?:Chart|requirements)\.\w+|values\.schema\.json|LICENSE|.*\.md", re.DOTALL
)
BYTES_PER_TERM = 100
_terms: Cache[frozenset[str]] = Cache(32 * MIB, weigh=lambda terms: BYTES_PER_TERM * len(terms))


def texts_in(chart: Chart) -> dict[str, str]:
    """Its files that are text, by name."""
    texts = {}
    for name, content in chart.files.items():
        with suppress(UnicodeDecodeError):
            texts[name] = content.decode()
    return texts


def published_terms(chart: Chart) -> frozenset[str]:
    """The words that publishing the chart shows: all of a public one, and the code of a private one."""

    def collect() -> frozenset[str]:
        shown = (text for name, text in texts_in(chart).items() if not chart.private or CODE.fullmatch(name))
        return terms_in([*chart.files, *shown])

    return _terms.get((chart.digest, chart.private), collect)


def own_texts(chart: Chart) -> list[str]:
    """Subcharts are mostly public ones, whose examples are no secrets. Nor are a schema's."""
    others = ("charts/", "crds/", "values.schema.json")
    return [text for name, text in texts_in(chart).items() if not name.startswith(others)]
