"""What really differs between families of languages. Each module overrides a few of `Dialect`'s rules."""

from vera.graph.evaluator.evaluation import Dialect
from vera.graph.languages.c import C
from vera.graph.languages.csharp import CSharp
from vera.graph.languages.go import Go
from vera.graph.languages.javascript import JavaScript
from vera.graph.languages.jvm import Java, Jvm
from vera.graph.languages.php import Php
from vera.graph.languages.python import Python
from vera.graph.languages.ruby import Ruby
from vera.graph.languages.rust import Rust
from vera.graph.languages.swift import Swift
from vera.records import FileEntry
from vera.syntax.languages import languages

# By a language's name, or else its family's
_DIALECTS: dict[str, Dialect] = {
    "c": C(),
    "dotnet": CSharp(),
    "go": Go(),
    "java": Java(),
    "javascript": JavaScript(),
    "jvm": Jvm(),
    "php": Php(),
    "python": Python(),
    "ruby": Ruby(),
    "rust": Rust(),
    "swift": Swift(),
}
_PLAIN = Dialect()


def dialect_of(file: FileEntry) -> Dialect:
    return _DIALECTS.get(file.language) or _DIALECTS.get(languages()[file.language].family, _PLAIN)
