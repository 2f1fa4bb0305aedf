import pytest

from tests.twilio.clients import Wire


@pytest.fixture
def wire(quick_api):
    return Wire(quick_api)
