"""Questions about a check. Each carries the whole check, so any worker can answer and nothing needs to be kept."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from ninja import Body, Router

from playground import explore_results, tracing_results
from playground.request import File
from playground.web import jobs, tasks
from playground.web.api.bodies import Editor, enforce_limits
from playground.web.api.responses import answers, json_response
from playground.web.pasted import PastedOption
from playground.web.questions import (
    AboutChartEdits,
    AboutChartFile,
    AboutCheck,
    AboutInputLine,
    AboutOutput,
    AboutRenderedLine,
)
from playground.web.visitors import visitor_of

router = Router(tags=["explore"])


def _route(name: str, kind: jobs.JobKind[Any], question: Any, result: object, summary: str) -> None:
    @router.post(f"/explore/{name}", response=answers(result), operation_id=name, url_name=name, summary=summary)
    async def ask(request: HttpRequest, body: Body[question], editor: Editor = "") -> HttpResponse:
        enforce_limits(body.check)
        job_id = await kind.asubmit(body, await visitor_of(request), editor, awaited=True)
        return json_response(await jobs.answer(job_id))


_route("rendered", tasks.rendered, AboutOutput, explore_results.Rendered, "The full manifests and NOTES")
_route("line-origin", tasks.line_origin, AboutRenderedLine, tracing_results.LineOrigin, "What wrote a rendered line")
_route("value-reach", tasks.value_reach, AboutInputLine, tracing_results.ValueReach, "The lines that a value affects")
_route("merged-values", tasks.merged_values, AboutCheck, list[explore_results.MergedValue], "The merged values")
_route("chart-contents", tasks.chart_contents, AboutCheck, explore_results.ChartContents, "The chart's keys and files")
_route("chart-file", tasks.chart_file, AboutChartFile, File, "One file of the chart")
_route("chart-patch", tasks.chart_patch, AboutChartEdits, str, "The edited chart files, as a patch")
_route("pasted-options", tasks.pasted_options, AboutCheck, list[PastedOption], "The options that the paste sets")
_route("chart-versions", tasks.chart_versions, AboutCheck, list[str], "The chart's versions, newest first")
_route("missing-files", tasks.missing_files, AboutCheck, list[explore_results.MissingFile], "Files that were not given")
_route("plain-values", tasks.plain_values, AboutCheck, str, "The input as a plain values file")
