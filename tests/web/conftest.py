import pytest

from tests.room.bank import Bank
from tests.web.browsers import chromium
from tests.web.serving import PATIENCE_SECONDS, InProcess, InThread


@pytest.fixture
def bank():
    return Bank()


@pytest.fixture
def running():
    """Servers to close after the test."""
    servers = []
    yield servers
    for served in servers:
        served.close()


@pytest.fixture
def serve(running, bank):
    """Starts a server in a thread: on the bank's functions, unless given other tools."""

    def started(model=None, **options):
        own_tools = options.keys() & {"world", "mcp", "tools"}
        running.append(InThread(model, **options, **({} if own_tools else {"tools": bank.tools})))
        return running[-1]

    return started


@pytest.fixture
def serve_process(running):
    def started(*options, port=0):
        running.append(InProcess(*options, port=port))
        return running[-1]

    return started


# Playwright keeps an event loop running in this thread, so it must end before any async test starts.
@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def blank_page(browser, running):
    """Opens a page in a browser of its own. A script error or a CSP breach fails the test."""
    contexts, faults = [], []

    def opened():
        contexts.append(browser.new_context(reduced_motion="reduce"))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        return page

    yield opened
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def visit(blank_page):
    """Opens a page that is signed in."""

    def opened(served, path=None, token=None):
        page = blank_page()
        page.goto(f"{served.url}/enter/{token or served.token}")
        if path:
            page.goto(served.url + path)
        return page

    return opened
