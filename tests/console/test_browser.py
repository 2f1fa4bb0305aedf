"""A compliance officer's whole errand, in a headless browser."""

import json
from asyncio import to_thread

import pytest

from callmemory.deletion import receipt
from tests.console.page import Page
from tests.support.browser import start_browser

MARKUP = '<script>document.title = "ran"</script><img src=x onerror="alert(1)">'
HEBREW = "גרה בחיפה, ליד הים."


@pytest.fixture
async def page(tmp_path):
    browser = await start_browser(downloads=tmp_path)
    yield Page(browser, tmp_path)
    await to_thread(browser.quit)


def find_the_caller(page, officer):
    page.open(f"{officer.url}/console")
    page.enter("API key", officer.key)
    page.click("Find a caller")
    page.enter("User id, guest token or call id", "ana@example.com")
    assert MARKUP in page.text("main")
    assert page.count("script, main img") == 0
    assert (page.direction(HEBREW), page.direction("onerror")) == ("rtl", "ltr")
    page.press_tab()
    assert page.focused == "Skip to content"


def forget_the_fact(page):
    page.click("Forget", within="//*[@id='current']//li[contains(., 'vegetarian')]")
    page.click("Forget permanently")
    page.wait_for_heading("Deletion Done")
    page.back()
    assert page.text("h1") == "Already confirmed"
    page.click("See the deletion")


def erase_the_caller(page):
    page.click("Profile")
    assert MARKUP in page.text("main")
    assert "vegetarian" not in page.text("main")
    page.click("Erase this caller")
    assert MARKUP in page.text("main")
    page.click("Erase permanently")
    page.wait_for_heading("Deletion Done")


async def test_a_fact_is_forgotten_and_a_caller_erased_with_a_receipt(
    page, embedded_stack, quick_api
):
    await quick_api.call("ana@example.com", "I'm vegetarian.")
    await quick_api.add("ana@example.com", MARKUP, HEBREW, reconcile=False)
    officer = await embedded_stack.api(quick_api.tenant, roles=["compliance"])

    # The browser is driven from a thread, since this event loop serves its pages.
    await to_thread(find_the_caller, page, officer)
    await to_thread(forget_the_fact, page)
    assert await quick_api.texts("ana@example.com") == [MARKUP, HEBREW]
    await to_thread(erase_the_caller, page)
    assert await quick_api.texts("ana@example.com") == []

    signed = json.loads(await to_thread(page.download, "Download the receipt"))
    key = await to_thread(page.download, "Download the public key")
    receipt.verify(signed, receipt.load_public_key(key))
    assert (signed["scope"], signed["destroyed"]["memories"]) == ("user", 2)

    assert page.failures == []
    assert any(url.endswith(".css") for url in page.addresses)
    for url in page.addresses:
        assert url.startswith(f"{officer.url}/console")
        assert "example" not in url
