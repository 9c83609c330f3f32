"""This process's connections to Redis."""

import asyncio
import functools
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import redis
import redis.asyncio
from django.conf import settings
from kombu.exceptions import OperationalError

from playground.common.errors import Unavailable

OPTIONS: dict[str, Any] = {"protocol": 2, "socket_connect_timeout": 2, "socket_timeout": 10, "max_connections": 5000}


@functools.cache
def blocking() -> redis.Redis:
    return redis.Redis.from_url(settings.REDIS_URL, **OPTIONS)


def awaitable() -> redis.asyncio.Redis:
    return _for_loop(asyncio.get_running_loop())


@functools.lru_cache(maxsize=1)
def _for_loop(loop: asyncio.AbstractEventLoop) -> redis.asyncio.Redis:
    client: redis.asyncio.Redis = redis.asyncio.Redis.from_url(settings.REDIS_URL, **OPTIONS)
    return client


@contextmanager
def reaching_redis() -> Iterator[None]:
    try:
        yield
    except (redis.RedisError, OperationalError) as error:
        raise Unavailable("The queue (Redis) is not available. Try again in a moment.") from error
