"""The stylesheet and the icon, which need no session."""

from importlib.resources import files

from fastapi import Response

from gateway.console.routing import console_router

router = console_router()

_FOLDER = files("gateway.console") / "static"
_STYLESHEET = (_FOLDER / "console.css").read_bytes()
_ICON = (_FOLDER / "icon.svg").read_bytes()


@router.get("/console.css")
async def stylesheet() -> Response:
    return Response(_STYLESHEET, media_type="text/css")


@router.get("/icon.svg")
async def icon() -> Response:
    return Response(_ICON, media_type="image/svg+xml")
