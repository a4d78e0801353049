"""One write to the disk for all the requests that arrive together."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

from noticeable.study.database import Database, StorageError

Result = TypeVar("Result")


class SharedCommits:
    """The slower the disk, the more requests share each wait for it, so it cannot fall behind."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting: list[tuple[Callable[[], Any], asyncio.Future[Any]]] = []

    async def run(self, work: Callable[[], Result]) -> Result:
        """Do `work` as a transaction, and return once that is on disk."""
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._commit)
        done: asyncio.Future[Result] = loop.create_future()
        self._waiting.append((work, done))
        return await done

    def _commit(self) -> None:
        waiting, self._waiting = self._waiting, []
        try:
            with self._database.transaction():
                outcomes = [self._attempt(work) for work, _ in waiting]
        except StorageError as error:
            outcomes = [(None, error)] * len(waiting)
        for (_, done), (result, failure) in zip(waiting, outcomes, strict=True):
            if not done.cancelled():
                done.set_exception(failure) if failure else done.set_result(result)

    def _attempt(self, work: Callable[[], Any]) -> tuple[Any, Exception | None]:
        try:
            with self._database.savepoint():
                return work(), None
        except StorageError:
            raise
        except Exception as error:  # noqa: BLE001 (it is raised in the request that caused it)
            return None, error
