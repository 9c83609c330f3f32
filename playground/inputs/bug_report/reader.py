"""Tells a report's inputs from its quoted output, and from the workarounds further down."""

import re
from itertools import pairwise

from playground.inputs.bug_report import facts
from playground.inputs.bug_report.blocks import Block, find_blocks
from playground.inputs.bug_report.steps import add_step_values
from playground.inputs.draft import Draft
from playground.inputs.editing.excerpt import Excerpt
from playground.inputs.recognise import SET_FLAG, YAML_START, Kind
from playground.inputs.release import Problem
from playground.inputs.values import yaml_repairs

REPLY = re.compile(r"^(?:\[[\w -]+\]|\S+ (?:commented|replied)\b.*|\*\*@?[\w-]+\*\* commented.*)$", re.MULTILINE)
PAGE_HEAD = re.compile(r" opened this issue\b.*(?:\n.{0,80}){0,20}?\n\S+ commented\b")
WORKAROUND = re.compile(
    r"work-?arounds?|\bworks\b|\bworked\b|trouble.free|solution|solved|\bfix(?:e[ds])?\b|\binstead\b|expected behavio",
    re.IGNORECASE,
)
CHANGED_TO = re.compile(r"\W*(?:(?:in)?to|with|by|->|=>)(?: this)?\W*", re.IGNORECASE)
BROKE = re.compile(r"\b(?:broke|breaks|fail|error|after|when|since)", re.IGNORECASE)
NOT_THEIRS = re.compile(
    r"\bdefaults?\b.*:\s*$|\b(?:renders?|rendered|output|generates?|produces?|logs?)\b.{0,30}$", re.IGNORECASE
)
OUTPUT = re.compile(
    r"^(?:apiVersion|kind|metadata|spec|status|NAME|STATUS|Error|Events|[A-Z]\w+ Version):|^# Source:|\{\{-",
    re.MULTILINE,
)
HAS_RELEASE = re.compile(r"helm_release|helm_template|^\s*(?:set\w*|values|chart)\s*[={]", re.MULTILINE)
FILE_NAME = re.compile(r"[\w./-]+\.(?:ya?ml|tpl|tftpl)\b")
OPENING_CHARACTERS = 300  # an author's name this early heads the report itself


def open_report(draft: Draft, report: Excerpt) -> list[tuple[Kind, Excerpt]]:
    """The inputs to read. Values go to the draft, for the others to name."""
    draft.is_report = True
    reply = REPLY.search(report.text, _post_start(report.text))
    end = reply.start() if reply else len(report.text)
    blocks = list(find_blocks(report))
    own = _failing([block for block in blocks if block.start < end])
    chosen = _deployment(own) or ([] if _values(own) else _deployment([b for b in blocks if b.start < end]))
    values = _values(own) or ([] if chosen else _values([block for block in blocks if block.start < end]))
    facts.read_facts(draft, report.text[:end], by_command=bool(chosen) and chosen[0].kind == "command")
    _keep_values(draft, values, chosen)
    for block in [*chosen[:1], *values[:1]]:
        place = block.excerpt.place(0, len(block.excerpt.text))
        draft.assume(f"Lines {place.line} to {place.end_line} are taken to be what the reporter deployed.", place)
    has_inputs = bool(chosen or values or draft.request.inputs[1:])
    add_step_values(draft, report.cut(0, end), has_inputs)
    if not (has_inputs or draft.sources):
        message = "The report gives no values, Terraform, manifest or Helm command. Add its values as a second file."
        draft.problems.append(Problem("missing-input", message, (report.line_place(0),), "info"))
    if chosen and chosen[0].kind == "command":
        draft.repositories |= dict(re.findall(r"helm repo add ([\w.-]+) ([a-z]+://[^\s`]+)", report.text))
    return [(block.kind, block.excerpt) for block in chosen]


def _post_start(text: str) -> int:
    """Past the page's menus, the title and the line that names the author."""
    if page := PAGE_HEAD.search(text):
        return page.end()
    opening = re.match(r"\s*.*\n\s*.*", text)
    return min(opening.end(), OPENING_CHARACTERS) if opening else 0


def _lead_in(block: Block) -> str:
    return re.sub(r"(?m)^\s*[`~]{3}.*", "", block.before[-1000:]).strip().rpartition("\n\n")[2][-200:]


def _failing(blocks: list[Block]) -> list[Block]:
    """Of "I fixed it by changing this to that" the first block, and of "it broke when I changed" the second."""
    working = [block for block in blocks if _is_workaround(block)]
    for first, second in pairwise(blocks):
        if CHANGED_TO.fullmatch(_lead_in(second)) and first.kind == second.kind:
            is_cure = first in working or not BROKE.search(_lead_in(first))
            working = [*(each for each in working if each is not first), second if is_cure else first]
    return [block for block in blocks if block not in working]


def _is_workaround(block: Block) -> bool:
    lead_in = _lead_in(block)
    last_sentence = re.split(r"(?<=[.!?])\s+(?=[A-Z])", lead_in)[-1]
    return bool(WORKAROUND.search(last_sentence)) and not re.search(r"(?i)n't|\bnot\b|\bfail|\bbut\b", last_sentence)


def _deployment(blocks: list[Block]) -> list[Block]:
    """The first that deploys something, and those that it may refer to."""
    for block in blocks:
        if block.kind == "terraform" and HAS_RELEASE.search(block.excerpt.text):
            return [block, *(b for b in blocks if b.kind == "terraform" and not HAS_RELEASE.search(b.excerpt.text))]
        if block.kind in ("flux", "argocd", "k3s", "helmfile", "ansible"):
            return [block, *(other for other in blocks if other.kind == "manifest")]
    commands = [block for block in blocks if block.kind == "command"]
    with_values = [block for block in commands if re.search(rf"\s{SET_FLAG}", block.excerpt.text)]
    return (with_values or [block for block in commands if re.search(r"\s\w[\w-]*/[a-z]|://", block.excerpt.text)])[:1]


def _values(blocks: list[Block]) -> list[Block]:
    def is_values(block: Block) -> bool:
        content = re.sub(r"(?m)^\s*#.*|^---$", "", block.excerpt.text).strip()
        looks_so = block.kind == "values" and re.match(YAML_START, content) and not content.startswith(("-", "["))
        return bool(looks_so) and not OUTPUT.search(block.excerpt.text) and not NOT_THEIRS.search(_lead_in(block))

    def rank(block: Block) -> tuple[bool, bool]:
        is_lone_line = "\n" not in block.excerpt.text.strip()
        return not re.search(r"(?i)values|config", _lead_in(block)), is_lone_line or bool(
            yaml_repairs.failure(block.excerpt.text)
        )

    return sorted(filter(is_values, blocks), key=rank)


def _keep_values(draft: Draft, values: list[Block], chosen: list[Block]) -> None:
    """Those that the deployment names, or else the likeliest one."""
    deployment = "\n".join(block.excerpt.text for block in chosen)
    for block in values:
        for name in FILE_NAME.findall(_lead_in(block) + "\n" + block.excerpt.text.partition("\n")[0])[-1:]:
            if name.rpartition("/")[2] in deployment:
                draft.files.setdefault(name, block.excerpt)
    takes_a_file = not chosen or chosen[0].kind == "command" or FILE_NAME.search(deployment)
    only_sets = "--set" in deployment and not re.search(r"\s(?:-f|--values)", deployment)
    if takes_a_file and not only_sets and not draft.files:
        draft.nameless += [block.excerpt for block in values[:1]]
