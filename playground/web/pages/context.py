"""What pages/workbench.html needs, whichever view renders it."""

from dataclasses import asdict
from typing import Any

from playground.web.offers import offers
from playground.web.pages.examples import EXAMPLES


def workbench_context() -> dict[str, Any]:
    return {"offers": asdict(offers()), "examples": EXAMPLES}
