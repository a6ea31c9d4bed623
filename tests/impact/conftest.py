import pytest

from vera import Vera


@pytest.fixture
def ask(isolated):
    """`find_references` without a symbol, for a project. Each project is opened once."""
    opened = {}

    def ask(project, **arguments):
        if project.root not in opened:
            opened[project.root] = Vera(project.root)
        return opened[project.root].find_references(**arguments)

    yield ask
    for vera in opened.values():
        vera.close()
