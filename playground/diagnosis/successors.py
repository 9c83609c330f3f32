"""Which key now feeds the rendered field that an idle key would feed under other values, or in an earlier chart."""

from collections.abc import Iterator

from playground.common.values import MISSING, KeyPath, common_ending, leaves, value_at, with_value
from playground.diagnosis.context import DiagnosisContext
from playground.inputs.release import Setting
from playground.render.helm import Render
from playground.render.renderer import Renderer
from playground.render.sourcemap import provenance
from playground.render.templates.reads import ANY

MOST_TRIED = 4
Field = tuple[str, KeyPath]  # an object's kind and a path in it, with list items by name where they have one


def successors(context: DiagnosisContext, path: KeyPath, other: Renderer) -> Iterator[KeyPath]:
    """`other` renders a release in which the key does have an effect."""
    evaluation = context.evaluation
    renderer = evaluation.renderer
    setting = next((each for each in evaluation.settings_under(path) if type(each.value) is not bool), None)
    if not setting or not isinstance(setting.value, str | int | float) or other.actual.error:
        return
    if not (wanted := _fields(other, setting, setting.path)):
        return
    rest = setting.path[len(path) :]
    fed = [
        each[: len(each) - len(rest)] for each in _feeding(renderer, wanted) if common_ending(each, rest) == len(rest)
    ]
    namesakes = [key for key in renderer.outline.keys if key[-1] == path[-1] and ANY not in key and key != path]
    namesakes.sort(key=lambda key: -common_ending(key, path))
    free = (each for each in dict.fromkeys([*fed, *namesakes]) if context.written((*each, *rest)) is MISSING)
    for target in list(free)[:MOST_TRIED]:
        if _fields(renderer, setting, (*target, *rest)) & wanted:
            yield target
            return


def _fields(renderer: Renderer, setting: Setting, path: KeyPath) -> set[Field]:
    """Those that a probe at this path arrives in."""
    probe = provenance.probes_for(renderer, [setting])[setting.path]
    render = renderer.probe(with_value(renderer.values, path, probe))
    return {field for field, _, value in _leaves(render, str(probe)) if str(probe) in str(value)}


def _feeding(renderer: Renderer, fields: set[Field]) -> list[KeyPath]:
    lines = [line for field, line, _ in _leaves(renderer.actual, "") if field in fields]
    return [path for paths in provenance.source_values(renderer, lines).values() for path in paths]


def _leaves(render: Render, text: str) -> Iterator[tuple[Field, provenance.Line, object]]:
    """Of the objects that hold this text."""
    for document in render.documents:
        if text in document.text and document.kind != "CustomResourceDefinition":
            lines = {field: number for number, field in document.fields_by_line.items()}
            for path, value in (each for each in leaves(document.data) if each[0] in lines):
                names = (value_at(document.data, (*path[:depth], "name")) for depth in range(1, len(path) + 1))
                steps = zip(path, names, strict=True)
                field = tuple(
                    step if isinstance(step, str) else name if isinstance(name, str) else ANY for step, name in steps
                )
                yield (document.kind, field), (document, lines[path]), value
