"""Makes a request fit to publish. A word stays only if it is known to be harmless, and no detector objects.

The detectors fill the vault, the vocabulary says what is harmless, and the masker puts stand-ins in place of the rest.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from playground.charts.chart import Chart
from playground.common.errors import PlaygroundError
from playground.evaluate import Services
from playground.report import CHART_PREFIX
from playground.request import CheckRequest, File
from playground.sharing.bases import Answer, bases_of, origin_of
from playground.sharing.frozen import MAIN
from playground.sharing.redaction.allowing import vocabulary_for
from playground.sharing.redaction.chart_files import CODE, own_texts, texts_in
from playground.sharing.redaction.detection import find_secrets, releases_of
from playground.sharing.redaction.masking import Mask, Masker, Scope
from playground.sharing.redaction.stand_ins import StandIns
from playground.sharing.redaction.texts import Text, rewritten, texts_of
from playground.sharing.redaction.vault import Vault
from playground.sharing.redaction.vocabulary import Vocabulary, terms_in

QUERY = re.compile(r"\?(?!ref=[^&]*$).*")
NAME = Scope(common_secrets=False)


@dataclass(frozen=True)
class Redaction:
    original: CheckRequest
    original_bases: dict[str, Answer]
    private: bool  # its chart is
    withheld: bool  # it is not published, since it or a remote base is private
    masker: Masker

    @cached_property
    def request(self) -> CheckRequest:
        return rewritten(self.original, self._masked)

    @cached_property
    def bases(self) -> dict[str, Answer]:
        return {role: self._base(answer) for role, answer in self.original_bases.items()}

    def masks(self) -> Iterator[tuple[Text, Mask]]:
        """In all that would be published."""
        texts = [text for text in texts_of(self.original) if not (self.withheld and text.is_in_chart)]
        texts = [text for text in texts if not text.is_remote] if has_private_base(self.original) else texts
        charts = {each.digest: each for each in _charts(self.original_bases) if not self.withheld}
        texts += [text for chart in charts.values() for text in self._files_to_mask(chart)]
        return ((text, mask) for text in texts for mask in self.masker.masks(text.content, self._scope(text)))

    def file_name(self, text: Text) -> str:
        return self.masker.masked(text.file, NAME)

    def _masked(self, text: Text) -> str:
        return self.masker.masked(text.content, self._scope(text))

    def _scope(self, text: Text) -> Scope:
        if not text.path:
            is_code = bool(CODE.fullmatch(text.file.removeprefix(CHART_PREFIX)))
            return Scope(unknown_words=not is_code, common_secrets=False, is_template=text.is_template)
        return Scope(not (self.withheld and text.is_in_chart), text.holds_values, text.is_template)

    def _base(self, answer: Answer) -> Answer:
        if isinstance(answer, PlaygroundError):  # its message quotes the reference
            return type(answer)(self.masker.masked(str(answer), NAME))
        return answer.with_files(*(File(text.file, self._masked(text)) for text in self._files_to_mask(answer)))

    def _files_to_mask(self, chart: Chart) -> list[Text]:
        """Of a chart that is withheld, only the name and the version are shown."""
        texts = texts_in(chart).items() if chart.private else ()
        return [
            Text(text, (), CHART_PREFIX + name) for name, text in texts if not self.withheld or name == "Chart.yaml"
        ]


def redact(
    request: CheckRequest, services: Services, mask: Iterable[str], keep: Iterable[str], publish_chart: bool
) -> Redaction:
    """Raises `Unavailable` rather than leave a detector out."""
    releases, bases = releases_of(request, services), bases_of(request, services)
    main = base if isinstance(base := bases.get(MAIN), Chart) else None
    vault = find_secrets(request, releases, main, mask, keep)
    vault.scan(chart.reference for chart in _charts(bases) if origin_of(chart))
    bases = {role: _with_privacy(each, vault) if isinstance(each, Chart) else each for role, each in bases.items()}
    # Edited files of a chart that cannot be had may be a private one's.
    private = any(chart.private for chart in _charts(bases)) or bool(request.chart_files and not main)
    withheld = (private and not publish_chart) or has_private_base(request)

    from_charts = [text for chart in _charts(bases) if chart.private and publish_chart for text in own_texts(chart)]
    vault.scan(from_charts)
    texts = [text.content for text in texts_of(request) if not (withheld and text.is_in_chart)] + from_charts
    vocabulary = vocabulary_for(texts, releases, _charts(bases), publish_chart)
    vocabulary.add(terms_in(vault.keep))
    return Redaction(request, bases, private, withheld, Masker(vault, vocabulary, StandIns(set(terms_in(texts)))))


def has_private_base(request: CheckRequest) -> bool:
    return any(base.is_private and base.files for base in request.remote_bases)


def _charts(bases: dict[str, Answer]) -> list[Chart]:
    return [each for each in bases.values() if isinstance(each, Chart)]


def _with_privacy(chart: Chart, vault: Vault) -> Chart:
    """A chart is private too if its reference holds a secret, or an unknown word in a query."""
    origin = origin_of(chart)
    has_token = any(Vocabulary().unknown_in("".join(QUERY.findall(origin))))
    is_private = chart.private or has_token or vault.found_in(origin, common_too=False)
    return replace(chart, reference="", private=True) if is_private else chart
