"""The pages for raters lead through a queue, one place at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

from fastapi import HTTPException

from clinjudge.app.web.rendering import address


@dataclass(frozen=True)
class Place:
    path: str
    query: dict[str, str]
    done: Sequence[bool]
    number: int
    """This is counted from 1."""

    @property
    def first_open(self) -> int | None:
        return next((number for number, is_done in enumerate(self.done, start=1) if not is_done), None)

    def address(self, number: int) -> str:
        return address(self.path, **self.query, n=number)


def place_in(path: str, query: dict[str, str], done: Sequence[bool], number: int) -> Place:
    """An address without a place leads to the first that is not done, so that an answer does not move the page on."""
    place = Place(path, query, done, number)
    if not 0 < number <= len(done):
        raise HTTPException(303, headers={"Location": place.address(place.first_open or 1)})
    return place
