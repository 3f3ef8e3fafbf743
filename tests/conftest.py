import os

import pytest
from hypothesis import settings

import kgengine
from support import SHARED

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _private_folders(tmp_path_factory):
    """No test may read or write the user's own graph or cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KGENGINE_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("KGENGINE_GRAPH", str(tmp_path_factory.mktemp("default") / "graph"))
        yield


@pytest.fixture(scope="session")
def sample(_private_folders):
    with kgengine.open("sample") as graph:
        yield graph


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip(f"the real data is not in {SHARED}")
    return SHARED


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """In CI, whatever a test needs is installed, so a skip there would hide a fault."""
    report = yield
    if report.skipped and os.environ.get("KGENGINE_NO_SKIPS") and "gpu" not in item.keywords:
        report.outcome = "failed"
    return report
