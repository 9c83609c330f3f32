import pytest

from tests.browser.workbench import Workbench, gateway


@pytest.fixture
def bench(page, chart_repository):
    """The workbench with a chart from a repository, and no values yet."""
    return Workbench(page, chart=chart_repository.add(gateway()))


@pytest.fixture
def example(page):
    """The workbench as a first visit finds it."""
    opened = Workbench(page)
    opened.expect_verdict("1 error")
    return opened
