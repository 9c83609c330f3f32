"""The Celery application. A task carries a job's id and returns nothing: see playground.web.jobs."""

import re

from celery import Celery

from playground.site.environment import redis_url

app = Celery("playground", broker=re.sub("^unix:", "redis+socket:", redis_url()))
app.conf.update(
    task_ignore_result=True,
    # A lost job is reported to whoever waits for it, and is not run twice.
    broker_transport_options={"ack_emulation": False, "socket_connect_timeout": 2, "max_retries": 0},
    task_publish_retry_policy={"max_retries": 1, "interval_start": 0},
    # A solo worker reads from the queue only while it is idle, so it needs no limit to keep it from hoarding.
    worker_prefetch_multiplier=0,
    worker_enable_remote_control=False,
    worker_cancel_long_running_tasks_on_connection_loss=True,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
)
app.set_default()
app.autodiscover_tasks()
