from dataclasses import asdict
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.http import require_safe
from markdown_it import MarkdownIt

from playground.explore_results import RuleGuide
from playground.request import CheckRequest
from playground.rules.guides import guide, guides
from playground.rules.registry import RULES
from playground.web.pages.examples import EXAMPLES

MARKDOWN = MarkdownIt("commonmark", {"html": False})


@require_safe
def workbench(request: HttpRequest) -> HttpResponse:
    return render(request, "pages/workbench.html", {"examples": EXAMPLES, "start": _start(request.GET)})


@require_safe
def rules(request: HttpRequest) -> HttpResponse:
    titles = {each.rule: MARKDOWN.renderInline(each.title) for each in guides()}
    return render(request, "pages/rules.html", {"titles": titles})


@require_safe
def rule(request: HttpRequest, name: str) -> HttpResponse:
    found = _guide(name)
    context = {"guide": found, "title": MARKDOWN.renderInline(found.title), "body": MARKDOWN.render(found.markdown)}
    return render(request, "pages/rule.html", context)


def _start(query: QueryDict) -> dict[str, Any]:
    """What the workbench opens on. Unless the address `asked` for it, the tab's earlier work comes first."""
    if "chart" in query:
        return {"request": asdict(CheckRequest(chart=query.get("chart"), version=query.get("version"))), "asked": True}
    if "rule" in query:
        found = _guide(query.get("rule", ""))
        return {"request": asdict(found.example), "example": found.rule, "asked": True}
    for example in EXAMPLES:
        if example.name == query.get("example", example.name):
            return {"request": asdict(example.request), "example": example.title, "asked": "example" in query}
    raise Http404


def _guide(name: str) -> RuleGuide:
    if name not in RULES:
        raise Http404
    return guide(name)
