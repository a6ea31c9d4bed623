"""JavaScript and TypeScript: a bundler's aliases, and the props of components."""

from vera.graph.code import Code
from vera.graph.evaluator.evaluation import Dialect, Evaluation
from vera.graph.evaluator.modules import Modules
from vera.graph.evaluator.resolution import UNKNOWN, Place, Resolution, of_library
from vera.graph.evaluator.signatures import parameters_of
from vera.graph.evaluator.variables import Source
from vera.store.protocols import Snapshot
from vera.syntax.expressions import Expression

# The position of the props among the type arguments of a component's type, its base or its wrapper
_PROPS_AT = {
    "FC": 0,
    "FunctionComponent": 0,
    "Component": 0,
    "PureComponent": 0,
    "ComponentType": 0,
    "memo": 0,
    "forwardRef": 1,
}


class Packages(Modules):
    def __init__(self, snapshot: Snapshot, family_name: str) -> None:
        """With the aliases that Vite's, webpack's or SvelteKit's script spells out."""
        super().__init__(snapshot, family_name)
        for code in (
            Code(snapshot, each) for each in self._manifests.read if ".config." in each.path.rpartition("/")[2]
        ):
            keys = (code.at(offset) for offset in code.occurrences(b"alias"))
            for table in filter(None, (key.parent.part("value") for key in keys if key.role == "key" and key.parent)):
                listed = (each.entries for each in table.each("item") if {"find", "replacement"} <= each.entries.keys())
                for name, value in (
                    table.entries | {each["find"].content: each["replacement"] for each in listed}
                ).items():
                    if paths := [each.content for each in (value, *value.walk()) if each.kind == "string"]:
                        self._manifests.add_alias(code.file.folder, name.rstrip("/"), "/".join(paths))


class JavaScript(Dialect):
    modules = Packages

    def value(self, evaluator: Evaluation, expression: Expression) -> Resolution | None:
        if expression.kind == "call" and expression.name == "useState" and (stated := expression.part("type")):
            return of_library("[]")._replace(items=(evaluator.stated(stated), UNKNOWN))
        if expression.kind == "member" and expression.path == "this.props":
            own = evaluator.types.enclosing_type(evaluator.table.code(expression.file), expression.start).places
            return self.props(evaluator, own[0]) if own else None
        return None

    def given(self, evaluator: Evaluation, source: Source) -> Resolution | None:
        function = source.parameter.parent if source.parameter and not source.annotation else None
        is_first = function and function.part("parameter") is source.parameter
        return evaluator.stated(props) if function and is_first and (props := _stated_props(function)) else None

    def props(self, evaluator: Evaluation, component: Place) -> Resolution:
        if (definition := evaluator.table.code(component.file).definition(component.symbol)) is None:
            return UNKNOWN
        return evaluator.stated(
            _stated_props(definition) or next((each.type for each in parameters_of(definition)), None)
        )


def _stated_props(component: Expression) -> Expression | None:
    """By its base class, by the call that wraps it, or by the type of its variable."""
    if component.kind == "type":
        return component.part("argument")
    outer = component.parent
    while outer and outer.kind == "call":
        if (position := _PROPS_AT.get(outer.name)) is not None and len(outer.each("type")) > position:
            return outer.each("type")[position]
        outer = outer.parent
    stated = outer.part("type") if outer and outer.kind == "bind" else None
    generic = stated.part("receiver") if stated and stated.kind == "index" else None
    return stated.part("argument") if stated and generic and generic.name in _PROPS_AT else None
