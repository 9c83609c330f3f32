"""The tag that a range means to Flux and Argo CD. Unlike Helm, they see `v1.2.3`, and take `1.2` for `1.2.x`."""

from collections.abc import Iterable

from playground.charts import semver
from playground.common.errors import BadRequest


def newest_in_range(tags: Iterable[str], wanted: str, tag_filter: str = "") -> str | None:
    """Versions have a `+` where an OCI tag, which the filter sees, has `_`."""
    import jsonschema_rs  # slow to import

    try:
        # Its regular expressions take linear time, as Go's do and Python's do not.
        pattern = jsonschema_rs.validator_for({"pattern": tag_filter}, pattern_options=jsonschema_rs.RegexOptions())
    except ValueError:
        raise BadRequest(f"The filter of tags, {tag_filter[:100]!r}, is not a regular expression.") from None
    whole = (tag for tag in tags if tag.count(".") >= 2 and pattern.is_valid(tag.replace("+", "_")))
    return next(filter(semver.Constraint(wanted or "*").accepts, semver.newest_first(whole)), None)
