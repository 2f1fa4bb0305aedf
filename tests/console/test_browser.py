"""A compliance officer's whole errand, in headless Chromium."""

import json
import shutil

import pytest
from playwright.async_api import async_playwright, expect

from callmemory.deletion import receipt

MARKUP = '<script>document.title = "ran"</script><img src=x onerror="alert(1)">'
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
PATIENCE_MS = 60_000


@pytest.fixture
async def page():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "This test needs Chromium on the PATH."
    expect.set_options(timeout=PATIENCE_MS)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=program, args=OFFLINE)
        page = await browser.new_page()
        page.set_default_timeout(PATIENCE_MS)
        yield page
        await browser.close()


async def download(page, name):
    async with page.expect_download() as started:
        await page.get_by_role("link", name=name).click()
    return (await (await started.value).path()).read_bytes()


async def confirm(page, button):
    await page.get_by_role("button", name=button).click()
    await expect(page.get_by_role("heading", level=1)).to_have_text("Deletion Done")


async def test_a_fact_is_forgotten_and_a_caller_erased_with_a_receipt(
    page, embedded_stack, quick_api
):
    await quick_api.call("ana@example.com", "I'm vegetarian.")
    await quick_api.add("ana@example.com", MARKUP, reconcile=False)
    officer = await embedded_stack.api(quick_api.tenant, roles=["compliance"])
    complaints, addresses = [], []
    page.on("console", lambda said: said.type == "error" and complaints.append(said.text))
    page.on("request", lambda request: addresses.append(request.url))

    await page.goto(f"{officer.url}/console")
    await page.get_by_label("API key").fill(officer.key)
    await page.keyboard.press("Enter")
    await page.get_by_role("link", name="Find a caller").click()
    await page.get_by_label("User id, guest token or call id").fill("ana@example.com")
    await page.keyboard.press("Enter")

    await expect(page.get_by_text(MARKUP)).to_be_visible()
    await expect(page.locator("script, main img")).to_have_count(0)
    await page.keyboard.press("Tab")
    await expect(page.get_by_role("link", name="Skip to content")).to_be_focused()

    fact = page.locator("#current li", has_text="vegetarian")
    await fact.get_by_role("button", name="Forget").click()
    await confirm(page, "Forget permanently")
    assert await quick_api.texts("ana@example.com") == [MARKUP]

    await page.get_by_role("link", name="Profile").click()
    await expect(page.get_by_text(MARKUP)).to_be_visible()
    await expect(page.locator("main")).not_to_contain_text("vegetarian")
    await page.get_by_role("button", name="Erase this caller").click()
    await expect(page.get_by_text(MARKUP)).to_be_visible()
    await confirm(page, "Erase permanently")
    assert await quick_api.texts("ana@example.com") == []

    signed = json.loads(await download(page, "Download the receipt"))
    receipt.verify(signed, receipt.load_public_key(await download(page, "Download the public key")))
    assert (signed["scope"], signed["destroyed"]["memories"]) == ("user", 1)

    assert complaints == []
    assert all(url.startswith(f"{officer.url}/console") and "ana" not in url for url in addresses)
