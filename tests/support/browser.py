"""A real headless browser: one on PATH beside its driver, or else conda-forge's Firefox."""

import asyncio
import os
import shutil

from selenium import webdriver

from workers.embedded.programs import conda_program

CHROMIUM_NAMES = ["chromium", "chromium-browser", "google-chrome"]
CHROMIUM_OPTIONS = [
    "--headless",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-first-run",
    "--no-proxy-server",
]

# conda-forge's Firefox expects these of the system, which a server or a container lacks.
FIREFOX_LIBRARIES = ["alsa-lib", "dbus", "gtk3"]
FIREFOX_PREFERENCES = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.region.network.url": "",
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
}


async def start_browser(downloads):
    """Selenium is always given a driver, so Selenium Manager, which downloads, has no work."""
    os.environ.update(SE_OFFLINE="true", SE_AVOID_STATS="true")
    chromium = next(filter(None, map(shutil.which, CHROMIUM_NAMES)), None)
    if chromium and (driver := shutil.which("chromedriver")):
        return await asyncio.to_thread(_start_chromium, chromium, driver, downloads)
    firefox, driver, variables = shutil.which("firefox"), shutil.which("geckodriver"), {}
    if not (firefox and driver):
        launcher = await conda_program("firefox", "firefox", libraries=FIREFOX_LIBRARIES)
        firefox = launcher.parent / "FirefoxApp/firefox"
        variables = {"LD_LIBRARY_PATH": f"{firefox.parent}:{launcher.parents[1] / 'lib'}"}
        driver = await conda_program("geckodriver", "geckodriver")
    return await asyncio.to_thread(_start_firefox, firefox, driver, downloads, variables)


def _start_chromium(program, driver, downloads):
    options = webdriver.ChromeOptions()
    options.binary_location = program
    for option in CHROMIUM_OPTIONS:
        options.add_argument(option)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # It does not start as root otherwise.
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def _start_firefox(program, driver, downloads, variables):
    options = webdriver.FirefoxOptions()
    options.binary_location = str(program)
    options.add_argument("-headless")
    saving = {"browser.download.folderList": 2, "browser.download.dir": str(downloads)}
    for name, value in (FIREFOX_PREFERENCES | saving).items():
        options.set_preference(name, value)
    service = webdriver.FirefoxService(str(driver), env={**os.environ, **variables})
    return webdriver.Firefox(options, service)
