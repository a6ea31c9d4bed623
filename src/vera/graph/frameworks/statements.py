"""Whether a string is SQL, the statement in it on one line, and its tables."""

import re

MAX_STATEMENT_LENGTH = 2000
_STATEMENT = re.compile(
    r"""(?:\s|\(|\\n|\\\n|--.*\n|/\*.*?\*/)*+(?:
        SELECT\s+(?!(?:an?|the|your|one)\s+(?!FROM\b|AS\b)\w)(?s:.*?)\bFROM\b
      | SELECT\s+(?:[\d*@$?:'{%]|\w[\w.]*\s*\() | (?-i:SELECT\s)
      | (?:INSERT|REPLACE|MERGE|UPSERT)\s+(?:OR\s+\w+\s+|IGNORE\s+)?INTO\b
      | UPDATE\s(?s:.{1,200}?)\bSET\b | DELETE\s+FROM\b
      | WITH\s+(?:RECURSIVE\s+)?\w+[\s\w(),]*?\bAS\s*\(
      | (?:CREATE|DROP|ALTER)\s+(?:\w+\s+){0,3}?
        (?:TABLE|INDEX|VIEW|TRIGGER|SCHEMA|DATABASE|SEQUENCE|EXTENSION|FUNCTION|PROCEDURE|TYPE)\b
      | PRAGMA\s | TRUNCATE\s
      | (?-i:(?:UPDATE|BEGIN|COMMIT|ROLLBACK|SAVEPOINT|VACUUM|ANALYZE|EXPLAIN|GRANT|REVOKE|CALL|EXEC|SHOW|LOCK|COPY)\b)
    )""",
    re.IGNORECASE | re.VERBOSE,
)
# Outside a database's own call, a sentence such as "Select a file from the list" must not pass.
_UNMISTAKABLE = re.compile(
    r"""[\s(]*+(?:
        (?-i:SELECT\s) | SELECT\s+(?:DISTINCT\s+)?(?:\*|\d|[$#]?\{|[\w."`]+\s*(?:[,(*]|\s(?:AS|FROM)\s))
      | (?:INSERT|REPLACE|MERGE)\s+(?:OR\s+\w+\s+|IGNORE\s+)?INTO\s
      | UPDATE\s+\S+(?:\s+\w+){0,2}?\s+SET\s+\S+\s*=
      | DELETE\s+FROM\s+\S+\s*(?:$|WHERE\b|USING\b)
      | WITH\s+(?:RECURSIVE\s+)?\w+[\s\w(),]*?\bAS\s*\(
      | (?-i:(?:CREATE|DROP|ALTER|TRUNCATE)\s+[A-Z]+\s) | (?:CREATE|DROP|ALTER)\s+TABLE\s
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_TABLE = re.compile(
    r"""\b(?:(?P<write>(?:INSERT|REPLACE|MERGE)\s+(?:\w+\s+){0,2}?INTO|(?<!DO\s)(?<!FOR\s)(?<!KEY\s)UPDATE|DELETE\s+FROM)
      | (?<!DISTINCT\s)FROM|JOIN)\s+["`\[\\]*(?P<name>[^\W\d][\w.]*+)(?P<call>\()?""",
    re.IGNORECASE | re.VERBOSE,
)
# A name that the statement defines itself, and a `FROM` that is followed by a column
_NO_TABLE = re.compile(r"(?i)(\w+)\s+AS\s*\(|\b(?:EXTRACT|SUBSTRING|TRIM)\s*\([^()]*?\bFROM\s+([\w.]+)|\b(LATERAL)\b")


def tables_in(statement: str) -> list[tuple[str, bool]]:
    """Each with whether it is written."""
    others = {name for found in _NO_TABLE.findall(statement) for name in found}
    found = (each for each in _TABLE.finditer(statement) if each["write"] or not each["call"])
    return list(dict.fromkeys((each["name"], bool(each["write"])) for each in found if each["name"] not in others))


def is_a_statement(text: str) -> bool:
    return bool(_STATEMENT.match(text[:MAX_STATEMENT_LENGTH]))


def on_one_line(text: str) -> str:
    return " ".join(re.sub(r"\\[nt\n]", " ", text[:MAX_STATEMENT_LENGTH]).split())


def is_unmistakable(statement: str) -> bool:
    return bool(_UNMISTAKABLE.match(statement))
