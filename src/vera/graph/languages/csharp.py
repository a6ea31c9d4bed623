"""C#: `new(...)` makes the type that its place expects."""

from vera.graph.languages.namespaces import Namespaced
from vera.syntax.expressions import Expression


class CSharp(Namespaced):
    has_opaque_generics = True
    conversion = b"implicit operator"

    def construction(self, name: Expression) -> Expression | None:
        holder = name.whole.parent if name.whole.role == "type" else None
        binds = [holder, *holder.each("target")] if holder and holder.kind == "bind" else []
        values = (value for each in binds for value in each.each("value"))
        return next((each for each in values if each.kind == "new" and not each.callee), name.call)
