"""Someone at the console, over plain HTTP: a cookie jar, and forms read from the pages."""

from html.parser import HTMLParser

import httpx


class Page(HTMLParser):
    def __init__(self, response):
        super().__init__()
        self.response, self.status, self.path = response, response.status_code, response.url.path
        self.links, self.forms, self._words = [], [], []
        self.feed(response.text)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "a":
            self.links.append(given["href"])
        elif tag == "form":
            self.forms.append((given["action"], {}))
        elif tag == "input" and given.get("type") == "hidden":
            self.forms[-1][1].setdefault(given["name"], []).append(given["value"])

    def handle_data(self, data):
        self._words.append(data)

    @property
    def text(self):
        return " ".join("".join(self._words).split())

    def between(self, start, end):
        return self.text.partition(start)[2].partition(end)[0]

    def form(self, ending):
        """The action and the hidden fields of the first form whose action ends so."""
        return next(form for form in self.forms if form[0].endswith(ending))

    def offers(self, ending):
        targets = [*self.links, *(action for action, _ in self.forms)]
        return any(target.endswith(ending) for target in targets)


class Visitor:
    def __init__(self, url):
        self.http = httpx.AsyncClient(
            base_url=url, follow_redirects=True, timeout=60, verify=False, trust_env=False
        )
        self.token = None

    async def get(self, path=""):
        return self._read(await self.http.get(f"/console{path}"))

    async def post(self, path, **fields):
        data = {"form_token": self.token, **fields}
        return self._read(await self.http.post(f"/console{path}", data=data))

    async def submit(self, page, ending, **fields):
        action, hidden = page.form(ending)
        return self._read(await self.http.post(action, data=hidden | fields))

    async def sign_in(self, key, path=""):
        return await self.submit(await self.get(path), "/sign-in", key=key)

    async def forget(self, caller_path, **fields):
        """Preview and confirm. Gives the deletion's page."""
        return await self.submit(await self.post(f"{caller_path}/preview", **fields), "/forget")

    def _read(self, response):
        page = Page(response)
        if page.forms:
            (self.token,) = page.forms[0][1]["form_token"]
        return page


async def caller_path(stack, api, user):
    tenant = await stack.gateway.access.tenant_named(api.tenant)
    return f"/callers/{stack.gateway.database.keyring.user_profile(tenant.id, user)}"


async def call_path(stack, api, call_id):
    tenant = await stack.gateway.access.tenant_named(api.tenant)
    return f"/calls/{stack.gateway.calls.ref(tenant, call_id)}"


def last_step(path):
    return path.rpartition("/")[2]
