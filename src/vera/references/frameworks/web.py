"""What a repository's routes run, and who calls them, for one query."""

from bisect import bisect_left
from functools import cached_property
from operator import attrgetter

from vera.records import FileEntry
from vera.references.frameworks.handlers import Handlers
from vera.references.frameworks.records import Request
from vera.references.frameworks.requests import Requests
from vera.references.resolve.resolution import Place
from vera.references.resolve.resolver import Resolver


class Web:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self.handlers = Handlers(resolver)

    def requests_to(self, handler: Place) -> list[Request]:
        """Of a class's members, a request reaches only the one for its method."""
        requests = (each for route in self.handlers.routes_served_by(handler) for each in self._requests.to(route))
        return [each for each in requests if handler in self.handlers.of(each.route, each.method)]

    def requests_between(self, file: FileEntry, start: int, end: int) -> list[Request]:
        found, offset = self._requests.in_file(file), attrgetter("offset")
        return found[bisect_left(found, start, key=offset) : bisect_left(found, end, key=offset)]

    @cached_property
    def _requests(self) -> Requests:
        return Requests(self._resolver)
