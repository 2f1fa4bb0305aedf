"""What a person does on the console's pages, in a real browser. Every method blocks."""

from selenium.common import WebDriverException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

PATIENCE_SECONDS = 60

# What the page has loaded or would post to, and what failed or broke its content security policy.
TRAFFIC = """
const done = arguments[0];
const loaded = performance.getEntries().filter(entry => "responseStatus" in entry);
const failures = loaded.filter(entry => entry.responseStatus >= 400).map(entry => entry.name);
if (window.ReportingObserver) {
    const note = reports => failures.push(...reports.map(report => report.body.effectiveDirective));
    new ReportingObserver(note, {types: ["csp-violation"], buffered: true}).observe();
}
const addresses = [...loaded.map(entry => entry.name), ...[...document.forms].map(f => f.action)];
setTimeout(() => done({addresses, failures}), 50);
"""


class Page:
    def __init__(self, browser, downloads):
        self._browser, self._downloads = browser, downloads
        self.addresses, self.failures = [], []

    @property
    def focused(self):
        return self._browser.switch_to.active_element.text

    def text(self, selector):
        return self._browser.find_element(By.CSS_SELECTOR, selector).text

    def count(self, selector):
        return len(self._browser.find_elements(By.CSS_SELECTOR, selector))

    def open(self, url):
        self._navigate(lambda: self._browser.get(url))

    def enter(self, label, text):
        field = self._browser.find_element(By.XPATH, f"//*[@id=//label[.='{label}']/@for]")
        self._navigate(lambda: field.send_keys(text, Keys.ENTER))

    def click(self, name, within=""):
        self._navigate(self._control(name, within).click)

    def back(self):
        self._navigate(self._browser.back)

    def direction(self, text):
        """Of the innermost element that holds it."""
        holders = self._browser.find_elements(By.XPATH, f"//main//*[contains(., '{text}')]")
        return holders[-1].value_of_css_property("direction")

    def press_tab(self):
        ActionChains(self._browser).send_keys(Keys.TAB).perform()

    def wait_for_heading(self, heading):
        self._wait(lambda: self.text("h1") == heading, f"No heading is {heading!r}")
        self._note_traffic()

    def download(self, name):
        before = set(self._downloads.iterdir())

        def saved():
            new = set(self._downloads.iterdir()) - before
            partial = any(f.suffix in {".part", ".crdownload"} or f.name[0] == "." for f in new)
            return new and not partial and new.pop().read_bytes()

        self._control(name).click()
        return self._wait(saved, f"{name!r} saved nothing")

    def _control(self, name, within=""):
        path = (
            f"//main{within}//*[self::a or self::button][starts-with(normalize-space(), '{name}')]"
        )
        return self._browser.find_element(By.XPATH, path)

    def _navigate(self, action):
        run = self._browser.execute_script
        run("document.left = true")
        action()
        arrived = "return !document.left && document.readyState == 'complete'"
        self._wait(lambda: run(arrived), "No page was loaded")
        self._note_traffic()

    def _note_traffic(self):
        traffic = self._wait(lambda: self._browser.execute_async_script(TRAFFIC), "No traffic")
        self.addresses += traffic["addresses"]
        self.failures += traffic["failures"]

    def _wait(self, condition, complaint):
        """A command fails if it meets a page that is being replaced, so it is tried again."""
        wait = WebDriverWait(self._browser, PATIENCE_SECONDS, 0.1, [WebDriverException])
        return wait.until(lambda _: condition(), complaint)
