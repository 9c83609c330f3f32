"""Reads one release out of Terraform files."""

from typing import Any

from playground.charts.reference import ChartReference
from playground.common.caches import Cache
from playground.common.limits import MIB
from playground.inputs.draft import Draft
from playground.inputs.editing.excerpt import Excerpt
from playground.inputs.recognise import LOOSE_ENTRIES
from playground.inputs.release import Problem, Reuse
from playground.inputs.terraform import hcl
from playground.inputs.terraform.additions import Additions
from playground.inputs.terraform.documents import Documents
from playground.inputs.terraform.entries import ask_for_entries, ask_for_role_entries
from playground.inputs.terraform.evaluation import Answer, Evaluation
from playground.inputs.terraform.hcl import Body, Expr
from playground.inputs.terraform.instances import Instance, instances_of
from playground.inputs.terraform.provider import choose_provider, provider_problems
from playground.inputs.terraform.scope import Scope, is_tfvars
from playground.inputs.terraform.set_entry import Context
from playground.inputs.terraform.sets import add_sets
from playground.inputs.terraform.syntax_errors import syntax_problem
from playground.inputs.terraform.targets import ADDON_MODULE, RELEASE_MODULE, SETS, Target, find_targets
from playground.inputs.values import values_file

OPTIONS = (
    "take_ownership",
    "reuse_values",
    "reset_values",
    "name",
    "namespace",
    "chart",
    "repository",
    "version",
    "devel",
)
SWITCHES = {"disable_webhooks": "run_hooks", "skip_crds": "install_crds", "disable_openapi_validation": "validates"}
# Each release of a configuration reads all of it.
_parsed: Cache[tuple[Body, int | None]] = Cache(32 * MIB, weigh=lambda parsed: 1000 + 60 * parsed[0].end)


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
    if broken:  # Terraform refuses all of it, and its instances cannot be told
        instances = [Instance(targets[0].label, targets[0])]
    else:
        instances = [each for target in targets for each in instances_of(scopes[target.call], target)]
        instances = [each for each in instances if each.exists] or instances
    instance = instances[draft.choose([(each.label, each.target.place) for each in instances])]
    target, scope = instance.target, scopes[instance.target.call]
    scope.each, scope.for_each, scope.count_index = instance.each, target.for_each, instance.index
    if instance.unknown:
        message = f"The instances of {target.label} are not known, so one was checked, with stand-ins."
        draft.leave_out("read", message, instance.unknown.place, "Add the files that say what they are, or stand-ins.")
    provider = choose_provider(draft, bodies, targets)
    evaluation = Evaluation(scope)
    options = _ask_for_options(evaluation, target)
    post_renderers = [(expr, evaluation.ask(expr)) for expr in _post_renderers(target)]
    if not broken:
        draft.problems += provider_problems(bodies, list({each.body: each for each in targets}.values()), provider)
        _read_values(evaluation, target, provider)
    _read_options(draft, target, options)
    written = [block for block in target.blocks("postrender") if block.type != "dynamic"]
    for span in (*written, *(expr for expr, answer in post_renderers if answer.unknown or answer.value)):
        message = "`postrender` was not run: the manifests were checked as Helm renders them."
        draft.leave_out("rendered", message, span.place)


def _post_renderers(target: Target) -> list[Expr]:
    """Those that may come out empty, as a wrapper's mostly do."""
    loops = (block.get("for_each") for block in target.blocks("postrender") if block.type == "dynamic")
    return [expr for expr in (target.get("postrender"), *loops) if expr]


def _parse(draft: Draft, file: Excerpt) -> Body:
    body, fault = _parsed.get(file, lambda: hcl.parse_file(_as_argument(file)))
    if fault is not None:
        draft.problems.append(syntax_problem(body.file, fault))
    return body


def _as_argument(file: Excerpt) -> Excerpt:
    """The inside of a `set` list gets what goes around it."""
    if not (entries := LOOSE_ENTRIES.match(file.text)):
        return file
    opening, closing, end = "set = " + "[" * (not entries[1]), "\n]" * (not entries[1]), len(file.text)
    return file.cut(0, end, [(0, len(file.text) - len(file.text.lstrip()), opening), (end, end, closing)])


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
    draft.switches |= {"takes_ownership": True} if known.get("take_ownership") is True else {}
    places = {name: options[name][0].place for name in known}
    if known.get("reuse_values") is True and known.get("reset_values") is not True:
        draft.reuse = Reuse(places["reuse_values"])
    draft.name_place, draft.chart_place, draft.version_place = map(places.get, ("name", "chart", "version"))
    if repository and "://" not in repository:
        chart, repository = chart if "/" in chart else f"{repository}/{chart}", ""
    if chart:
        draft.chart = ChartReference(chart, repository, version or (">0.0.0-0" if known.get("devel") is True else ""))


def _text(value: Any) -> str:
    return str(value) if isinstance(value, str | int | float) else ""
