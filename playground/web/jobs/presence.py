"""Which workers are alive. Each holds a subscription, which Redis drops the moment that the process dies."""

import logging
import os
import secrets
import threading
import time

import redis

from playground.web import connections
from playground.web.jobs.ledger import BACKGROUND, INTERACTIVE

log = logging.getLogger(__name__)

NAME = f"worker-{secrets.token_hex(8)}"  # also the name of this process's own queue
PING_SECONDS = 5


def workers() -> dict[str, int]:
    lanes = (INTERACTIVE, BACKGROUND)
    with connections.reaching_redis():
        counts = connections.blocking().pubsub_numsub(*(f"presence:{lane}" for lane in lanes))
    return {lane: count for lane, (_, count) in zip(lanes, counts, strict=True)}


def wait_for_redis() -> None:
    attempts = 0
    while True:
        try:
            connections.blocking().ping()
            return
        except redis.RedisError as error:
            attempts += 1
            if attempts % 50 == 0:
                log.warning("Waiting for Redis: %s", error)
            time.sleep(0.2)


def announce(lane: str) -> None:
    connection = connections.blocking().connection_pool.get_connection()
    connection.send_command("SUBSCRIBE", f"presence:{NAME}", f"presence:{lane}")
    connection.read_response()
    threading.Thread(target=_live_while_connected, args=[connection], name="presence", daemon=True).start()


def _live_while_connected(connection: redis.Connection) -> None:
    """Without the subscription our job counts as lost, so the process ends and is started afresh."""
    try:
        while True:
            if not connection.can_read(PING_SECONDS):
                connection.send_command("PING")
            connection.read_response()
    except redis.RedisError:
        log.warning("This worker lost its connection to Redis.")
    finally:
        os._exit(1)
