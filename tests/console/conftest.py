import pytest

from tests.console.visitors import Visitor, caller_path


@pytest.fixture
async def visit():
    """`await visit(api)`: a visitor to that key's gateway, signed in with it unless told not to."""
    visitors = []

    async def visit(api, *, signed_in=True):
        visitors.append(visitor := Visitor(api.url))
        if signed_in:
            assert "Sign out" in (await visitor.sign_in(api.key)).text
        return visitor

    yield visit
    for visitor in visitors:
        await visitor.http.aclose()


@pytest.fixture
async def admin(visit, quick_api):
    return await visit(quick_api)


@pytest.fixture
async def ana(embedded_stack, quick_api):
    """The path of the page of the user "ana", of whom nothing is known yet."""
    return await caller_path(embedded_stack, quick_api, "ana")
