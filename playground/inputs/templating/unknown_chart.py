"""A chart whose location has a stand-in in it."""

from playground.inputs.draft import Draft
from playground.report import Place


def note_unknown_chart(draft: Draft, place: Place) -> None:
    """There is nothing to check, unless the options give the chart."""
    if not (draft.request.chart or draft.request.chart_files):
        advice = "Give the stand-ins their values, or give the chart's location."
        draft.give_up("The input does not say where this chart is, so it was not checked.", place, advice)
