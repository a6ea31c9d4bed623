"""The worker process that runs ast-grep."""

from ast_grep_py import SgRoot

from vera.system.process import serve

MAX_ERROR_CHARS = 200


def find_matches(pattern: str, text: str, language: str) -> list[tuple[int, int]] | str:
    """Each match's first and last line, or why the pattern does not parse."""
    tree = SgRoot(text, language).root()
    try:
        extents = (node.range() for node in tree.find_all(pattern=pattern))
        return sorted({(extent.start.line + 1, extent.end.line + 1) for extent in extents})
    except (RuntimeError, ValueError) as error:
        return " ".join(str(error).partition("Stack backtrace")[0].split())[-MAX_ERROR_CHARS:]


if __name__ == "__main__":
    serve(find_matches)
