#!/usr/bin/env python
"""Django's management commands. An installed copy has them as `chart-playground manage`."""

from playground.cli.manage import manage

if __name__ == "__main__":
    manage()
