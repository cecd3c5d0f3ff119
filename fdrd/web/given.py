"""What the routes are given."""

from typing import Annotated

from fastapi import Depends, Path, Query, Request
from pydantic import Field

from fdrd.collection.background import Background
from fdrd.collection.collection import Collection

LARGEST = 2**31


async def _collection(request: Request) -> Collection:
    return request.app.state.collection  # type: ignore[no-any-return]


async def _background(request: Request) -> Background:
    return request.app.state.background  # type: ignore[no-any-return]


Own = Annotated[Collection, Depends(_collection)]
Work = Annotated[Background, Depends(_background)]
Id = Annotated[int, Field(ge=1, le=LARGEST)]
PathId = Annotated[int, Path(ge=1, le=LARGEST)]
QueryId = Annotated[int | None, Query(ge=1, le=LARGEST)]
Offset = Annotated[int, Query(ge=0, le=LARGEST)]
Limit = Annotated[int, Query(ge=1, le=1000)]
