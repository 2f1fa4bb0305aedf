"""Reading a submitted form, within the limits and only if a page of the console sent it."""

import hmac
from typing import TypeVar
from urllib.parse import parse_qsl

from fastapi import Request
from pydantic import BaseModel, ValidationError
from starlette.datastructures import ImmutableMultiDict

from callmemory.errors import ForbiddenError, InvalidError, TooLargeError
from gateway.bodies import read_body
from gateway.console.sessions import cookie_of, sessions_of

Form = ImmutableMultiDict[str, str]
Model = TypeVar("Model", bound=BaseModel)

_MOST_FIELDS = 64
_LONGEST_FORM = 64 * 1024
"""Room for the longest memory, with every character percent-encoded."""


async def read_form(request: Request) -> Form:
    """Fields that were left empty are left out."""
    body = await read_body(request)
    if len(body) > _LONGEST_FORM or body.count(b"&") >= _MOST_FIELDS:
        raise TooLargeError("form_too_large", "The form holds too much. Shorten it and try again.")
    fields = parse_qsl(body.decode(errors="replace"))
    form = Form([(name, value.replace("\r\n", "\n")) for name, value in fields])
    if not _is_our_own(request, form.get("form_token", "")):
        message = "This form is out of date, or came from another site. Reload it and try again."
        raise ForbiddenError("bad_form_token", message)
    return form


def validated(form: Form, model: type[Model], **more: object) -> Model:
    given = {name: form[name] for name in model.model_fields if name in form}
    try:
        return model.model_validate(given | more)
    except ValidationError as error:
        fault = error.errors()[0]
    field = str(fault["loc"][0]).replace("_", " ").capitalize() if fault["loc"] else "The form"
    raise InvalidError("invalid_form", f"{field}: {fault['msg'].removeprefix('Value error, ')}.")


def _is_our_own(request: Request, token: str) -> bool:
    cookie = cookie_of(request)
    expected = sessions_of(request).form_token(cookie)
    # A sibling domain could plant a cookie whose token it knows; the browser's word exposes it.
    from_here = request.headers.get("sec-fetch-site", "same-origin") in {"same-origin", "none"}
    return bool(cookie) and from_here and hmac.compare_digest(token.encode(), expected.encode())
