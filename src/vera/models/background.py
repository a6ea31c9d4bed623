"""Runs blocking work so that a deadline holds whatever the work does, and so that it never keeps a process alive."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def run_each(
    work: Callable[[Item], Result], items: Sequence[Item], workers: int, deadline: float | None
) -> list[Result]:
    """`work` on each item, at most `workers` at once, in order. Raises the first error, or `TimeoutError`.

    After an error no further item starts, and those under way may finish, since they may have been paid for.
    `ThreadPoolExecutor` would not do: the interpreter waits for its threads at exit.
    """
    futures: list[Future[Result]] = [Future() for _ in items]
    pending, taking, stop = zip(items, futures, strict=True), threading.Lock(), threading.Event()

    def take() -> tuple[Item, Future[Result]] | None:
        with taking:
            return None if stop.is_set() else next(pending, None)

    def serve() -> None:
        for item, future in iter(take, None):
            try:
                future.set_result(work(item))
            except BaseException as error:
                stop.set()
                future.set_exception(error)

    threads = [threading.Thread(target=serve, name="vera-model", daemon=True) for _ in items[:workers]]
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join(None if deadline is None else max(0.0, deadline - time.monotonic()))
    finally:
        stop.set()
    return [future.result(timeout=0) for future in futures]
