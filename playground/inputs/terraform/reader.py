"""Reads one release out of Terraform files."""

from typing import Any

from playground.charts.reference import ChartReference
from playground.inputs.draft import Draft
from playground.inputs.editing.excerpt import Excerpt
from playground.inputs.recognise import LOOSE_ENTRIES
from playground.inputs.release import Problem
from playground.inputs.terraform import hcl
from playground.inputs.terraform.additions import Additions
from playground.inputs.terraform.documents import Documents
from playground.inputs.terraform.entries import ask_for_entries, ask_for_role_entries
from playground.inputs.terraform.evaluation import Answer, Evaluation
from playground.inputs.terraform.hcl import Body, Expr
from playground.inputs.terraform.provider import choose_provider, provider_problems
from playground.inputs.terraform.scope import Scope, is_tfvars
from playground.inputs.terraform.set_entry import Context
from playground.inputs.terraform.sets import add_sets
from playground.inputs.terraform.syntax_errors import syntax_problem
from playground.inputs.terraform.targets import ADDON_MODULE, RELEASE_MODULE, SETS, Target, find_targets
from playground.inputs.terraform.writing import scalar
from playground.inputs.values import values_file

OPTIONS = ("name", "namespace", "chart", "repository", "version", "devel")
SWITCHES = {"disable_webhooks": "run_hooks", "skip_crds": "install_crds", "disable_openapi_validation": "validates"}
Instance = tuple[str, Target, dict[str, Any] | None]  # a label, and the value of `each`


def read_terraform(draft: Draft, files: list[Excerpt]) -> None:
    draft.syntax = "terraform"
    parsed = [(file, _parse(draft, file)) for file in files]
    bodies = [body for file, body in parsed if not is_tfvars(file, body)]
    tfvars = [body for file, body in parsed if is_tfvars(file, body)]
    targets = find_targets(bodies)
    if not targets:
        draft.deployer = draft.deployer or "terraform3"
        message = "This Terraform has no `helm_release`, no module that wraps one, and no `set` or `values`."
        draft.problems = draft.problems or [Problem("missing-input", message, (files[0].line_place(0),))]
        return
    broken = any(problem.severity == "error" for problem in draft.problems)
    scopes = {call: Scope(draft, bodies, tfvars, call) for call in {target.call for target in targets}}
    instances = [each for target in targets for each in _instances(scopes[target.call], target, broken)]
    _, target, each = instances[draft.choose([label for label, _, _ in instances])]
    scope = scopes[target.call]
    scope.each, scope.for_each = each, target.for_each
    provider = choose_provider(draft, bodies, target)
    evaluation = Evaluation(scope)
    options = _ask_for_options(evaluation, target)
    if not broken:
        draft.problems += provider_problems(bodies, list({each.body: each for each in targets}.values()), provider)
        _read_values(evaluation, target, provider)
    _read_options(draft, target, options)


def _parse(draft: Draft, file: Excerpt) -> Body:
    if entries := LOOSE_ENTRIES.match(file.text):
        opening, closing, end = "set = " + "[" * (not entries[1]), "\n]" * (not entries[1]), len(file.text)
        file = file.cut(0, end, [(0, len(file.text) - len(file.text.lstrip()), opening), (end, end, closing)])
    body, fault = hcl.parse_file(file)
    if fault is not None:
        draft.problems.append(syntax_problem(file, fault))
    return body


def _instances(scope: Scope, target: Target, broken: bool) -> list[Instance]:
    if broken or not (for_each := target.for_each):
        return [(target.label, target, None)]
    scope.guesses[for_each] = "{}"
    made = Evaluation(scope).now(for_each)
    pairs = made if isinstance(made, dict) else {str(key): key for key in made} if isinstance(made, list) else {}
    each = [(f"{target.label}[{scalar(key)}]", target, {"key": key, "value": value}) for key, value in pairs.items()]
    return [*each] or [(target.label, target, None)]


def _ask_for_options(evaluation: Evaluation, target: Target) -> dict[str, tuple[Expr, Answer]]:
    exprs = {name: target.get(name) for name in (*OPTIONS, *SWITCHES)}
    if app := target.body.get("app") if target.module else None:
        exprs |= {each.name: each.expr for each in hcl.as_body(evaluation.scope.resolved(app)).attributes}
    request = evaluation.scope.draft.request
    given = {"name": request.release, "namespace": request.namespace, "version": request.chart or request.version}
    given |= dict.fromkeys(("chart", "repository"), request.chart)
    wanted = (name for name in (*OPTIONS, *SWITCHES) if not given.get(name))
    return {name: (expr, evaluation.ask(expr)) for name in wanted if (expr := exprs[name])}


def _read_values(evaluation: Evaluation, target: Target, provider: int) -> None:
    draft, documents = evaluation.scope.draft, Documents(evaluation, provider)
    values = [attribute.expr for attribute in target.body.attributes if attribute.name == target.name_of("values")]
    trees = [pending for expr in values for pending in documents.ask(expr)]
    entries = {kind: ask_for_entries(evaluation, target, kind) for kind in SETS}
    if target.module == ADDON_MODULE:
        entries["set"] += ask_for_role_entries(evaluation, target)
    evaluation.run()
    for add in trees:
        add()
    if values:
        values_file.note_position(draft.sources, values[0].start, is_first=True)
    for file in draft.unused_files():
        values_file.add_values(draft, file, file.file.name, documents.wording)
    context = Context(evaluation.scope, Additions(target, provider))
    for kind, pendings in entries.items():
        add_sets(context, kind, (entry for pending in pendings for entry in pending()))
    draft.adders.append(context.additions)
    if target.module not in ("", RELEASE_MODULE, ADDON_MODULE):
        draft.assume(f"The module {target.module} is taken to pass its arguments on to helm_release unchanged.")


def _read_options(draft: Draft, target: Target, options: dict[str, tuple[Expr, Answer]]) -> None:
    values = {name: answer.value for name, (_, answer) in options.items()}
    # A stand-in makes a name, but finds no chart.
    known = {name: answer.value for name, (_, answer) in options.items() if not answer.unknown}
    chart, repository, version = (_text(known.get(name)) for name in ("chart", "repository", "version"))
    draft.name = _text(values.get("name")) or (chart if target.module == ADDON_MODULE else draft.name)
    draft.namespace = _text(values.get("namespace")) or draft.namespace
    draft.switches |= {switch: False for name, switch in SWITCHES.items() if known.get(name) is True}
    for span in filter(None, (target.get("postrender"), *target.blocks("postrender"))):
        draft.assume("`postrender` is not run: the manifests are checked as Helm renders them.", span.place)
    places = {name: options[name][0].place for name in known}
    draft.name_place, draft.chart_place, draft.version_place = map(places.get, ("name", "chart", "version"))
    if repository and "://" not in repository:
        chart, repository = chart if "/" in chart else f"{repository}/{chart}", ""
    if chart:
        draft.chart = ChartReference(chart, repository, version or (">0.0.0-0" if known.get("devel") is True else ""))


def _text(value: Any) -> str:
    return str(value) if isinstance(value, str | int | float) else ""
