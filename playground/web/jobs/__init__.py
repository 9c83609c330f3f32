"""Work that a Celery worker does for a visitor.

The request waits in Redis, the task carries only the job's id, and the results are a Redis stream of events, the last
of which is `done` or `error`. An app adds a kind of job with `@job_kind` in its tasks.py.
"""

from playground.web.jobs.kinds import JobKind, abandon, is_alive, job_kind
from playground.web.jobs.ledger import BACKGROUND, INTERACTIVE
from playground.web.jobs.running import Job
from playground.web.jobs.waiting import Event, answer, events, latest

__all__ = [
    "BACKGROUND",
    "INTERACTIVE",
    "Event",
    "Job",
    "JobKind",
    "abandon",
    "answer",
    "events",
    "is_alive",
    "job_kind",
    "latest",
]
