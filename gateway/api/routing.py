"""What the routes of the API have in common."""

from fastapi import APIRouter
from fastapi.routing import APIRoute

from gateway.bodies import JsonRoute
from gateway.problems import DOCUMENTED


def route_name(route: APIRoute) -> str:
    return route.name


def api_router(prefix: str, tag: str) -> APIRouter:
    return APIRouter(
        prefix=prefix,
        tags=[tag],
        route_class=JsonRoute,
        responses=DOCUMENTED,
        generate_unique_id_function=route_name,
    )
