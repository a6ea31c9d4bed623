"""Whether a string is SQL, and the statement in it on one line."""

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


def is_a_statement(text: str) -> bool:
    return bool(_STATEMENT.match(text[:MAX_STATEMENT_LENGTH]))


def on_one_line(text: str) -> str:
    return " ".join(re.sub(r"\\[nt\n]", " ", text[:MAX_STATEMENT_LENGTH]).split())


def is_unmistakable(statement: str) -> bool:
    return bool(_UNMISTAKABLE.match(statement))
