"""C, C++ and Objective-C: a declaration may construct."""

from vera.graph.languages.namespaces import Namespaced
from vera.syntax.expressions import Expression

# They hand their arguments to the constructor of their type argument.
_MAKERS = ("make_unique", "make_shared")


class C(Namespaced):
    def construction(self, name: Expression) -> Expression | None:
        """`Lease a(3)`, `Lease b{4}`, `Lease c` and `make_unique<Lease>(5)`."""
        stated = name.whole
        holder = stated.parent
        if holder and holder.kind == "call" and holder.name in _MAKERS and stated.role == "type":
            return holder
        is_declaration = holder and holder.kind == "bind" and holder.role != "parameter" and stated.role == "type"
        if not holder or not is_declaration or name.language.name == "c":
            return name.call
        target = holder.part("target")
        if target is None or target.origin.source[stated.end : target.start].strip():  # a pointer or a reference
            return None
        value = target.part("value") if target.kind == "bind" else holder.part("value")
        if value is None:
            return target if target.kind == "name" and name.enclosing("function") else None
        return value if value.kind in ("list", "object") else None
