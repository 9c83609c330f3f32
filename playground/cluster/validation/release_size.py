"""Helm keeps each release in a Secret, as base64 of gzipped JSON, and a Secret holds 1 MiB."""

import base64
import zlib
from collections.abc import Sequence

import msgspec

from playground.cluster.violation import Violation
from playground.common import limits
from playground.common.caches import Cache, fingerprint
from playground.deployers.submission import Submission
from playground.manifests.document import Document

SECRET_BYTES = limits.MIB
GZIP_BYTES = SECRET_BYTES * 3 // 4
MARGIN = 1.02  # Go's deflate and zlib's differ a little
_packed: Cache[int] = Cache(20_000)


def too_large(documents: Sequence[Document], submission: Submission) -> list[Violation]:
    """A lower bound: the record also holds the chart's templates, its other files and the values."""
    own_crds = [crd for crd in submission.crds if "/charts/" not in crd.source]
    parts = [(document, False) for document in documents] + [(crd, True) for crd in own_crds]
    if not submission.client.stores_release or sum(len(document.text) for document, _ in parts) < GZIP_BYTES // 2:
        return []
    # Packed apart, documents are no smaller than together, and their sizes outlast an edit.
    if (
        sum(_packed_size((part,), 1) for part in parts) < GZIP_BYTES
        or _packed_size(tuple(parts), 9) < GZIP_BYTES * MARGIN
    ):
        return []
    detail = f"Too long: may not be more than {SECRET_BYTES} bytes"
    message = (
        f'create: failed to create: Secret "sh.helm.release.v1.{submission.release}.v1" is invalid: data: {detail}'
    )
    largest = max([*documents, *own_crds], key=lambda document: len(document.text))
    return [Violation("release-too-large", message, largest, detail=detail, modelled=True)]


def _packed_size(parts: tuple[tuple[Document, bool], ...], level: int) -> int:
    def measure() -> int:
        content = b"".join(
            base64.b64encode(each.text.encode()) if is_file else msgspec.json.encode(each.text)
            for each, is_file in parts
        )
        return len(zlib.compress(content, level))

    return _packed.get(fingerprint([(each.digest, is_file) for each, is_file in parts], level), measure)
