"""decoy"""
import os, os.path as paths
from ..store import Base, load as fetch
from . import *

LIMIT = int(os.getenv("LIMIT", "3"))  # decoy()
first, second = os.environ["FIRST"], os.environ.get("SECOND")
os.environ["WRITTEN"] = "decoy"
del os.environ["DELETED"]
type Pair[T] = tuple[T, T]
if "DEBUG" in os.environ:
    level = environ.get("REQUEST_METHOD")


# Belongs to Store.
@dataclass
class Store(Base, abc.Sized, Generic[T], metaclass=Meta):
    """decoy"""
    def __init__(self, cache: "Cache", mode: Literal["decoy"] = 1, *rest):
        self.cache = cache
        self.pool = db.Pool(decoy=1)

    SIZE = 1
    name: str

    @staticmethod
    async def purge(cursor, statement) -> Optional["Store"]:
        def inner(): ...
        with Session() as session:
            rows = [*inner(), f"decoy {fetch(1)!r:>{width}}"]
        query = "DELETE FROM carts"
        query = query + " WHERE old"
        session.execute(query)
        session.execute(
            text("SELECT a "
                 "FROM b")
        )
        cursor.execute(statement)
        pool.execute(inner)
        log.info("SELECT decoy FROM nothing")

    def count(self, query):
        return self.pool.execute(query)


def reset(store):
    global level
    level = type(store).SIZE
    type(store).SIZE = 0
