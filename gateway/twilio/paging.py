"""Twilio's paging. A token names a place in the order, so it outlives the item that was there."""

from collections.abc import Mapping
from typing import TypeVar

from gateway.twilio.requests import Paging
from gateway.twilio.responses import PageMeta

Item = TypeVar("Item")


def page_of(name: str, items: Mapping[str, Item], paging: Paging) -> tuple[list[Item], PageMeta]:
    """`items` are keyed by their place. `name` is that of the array in the response."""
    by_place = {key.encode().hex(): item for key, item in items.items()}
    descending = paging.order_by == "DESC"
    places = sorted(by_place, reverse=descending)
    start, end = 0, paging.page_size
    if token := paging.page_token:
        direction, mark = token[0], token[1:]
        before = sum(place > mark if descending else place < mark for place in places)
        if direction == "n":
            start = before + (mark in by_place)
            end = start + paging.page_size
        else:
            start, end = max(before - paging.page_size, 0), before
    page = places[start:end]
    return [by_place[place] for place in page], PageMeta(
        key=name,
        page_size=paging.page_size,
        next_token=f"n{page[-1]}" if page and end < len(places) else None,
        previous_token=f"p{page[0]}" if page and start > 0 else None,
    )
