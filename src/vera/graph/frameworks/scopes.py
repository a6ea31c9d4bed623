"""What groups and resources add to the routes inside them, and the routes that a resource stands for."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from inflection import pluralize, singularize

from vera.graph.evaluator.definitions import assigned, definition, named_at
from vera.graph.evaluator.resolution import Place
from vera.graph.frameworks.declarations import Declaration
from vera.graph.frameworks.rows import Action
from vera.syntax.expressions import Expression


class Address(NamedTuple):
    path: str = ""
    name: str = ""  # by which code asks for the URL


class Resource(NamedTuple):
    """Where its routes go."""

    collection: Address
    member: Address
    new: Address


class Scope(NamedTuple):
    path: str = ""
    name: str = ""
    module: str = ""  # of the handlers
    controller: str = ""
    resource: Resource | None = None
    shallow: Address = Address()  # where a shallow resource's members go: outside every resource
    is_shallow: bool = False
    is_nested: bool = False  # under a resource, where a route's name comes last
    replaces: bool = False  # whether the path takes the place of a router's own
    trims_slash: bool = False
    heir: Place | None = None  # the class that serves the routes of an abstract one

    def on(self, place: str | None) -> "Scope":
        """At a resource's "collection", "member" or "new"."""
        if not self.resource or place not in Resource._fields:
            return self
        path, name = getattr(self.resource, place)
        return self._replace(path=path, name=name, is_nested=False)


ROOT = Scope()


def joined(prefix: str, path: str) -> str:
    """With one slash between them, unless the path starts with an optional part that brings its own."""
    if not path or not prefix or path.startswith("(/"):
        return prefix + path
    return f"{prefix.rstrip('/')}/{path.lstrip('/')}"


def plain_path(path: str) -> str:
    """Without a regex's anchors."""
    return re.sub(r"^\^|(?:\$|\\Z)$", "", path)


def entered(scope: Scope, group: Declaration) -> Iterator[Scope]:
    settings = group.mark.settings
    scope = scope.on(settings.get("on"))
    own = "".join(group.captured_paths()[:1])
    named_after_path = own if "namespace" in settings else ""
    module = captured.content if (captured := group.part("module")) else group.word("module")
    name = group.word("name") or named_after_path
    controller = group.part("handler") or group.option("controller")
    scope = scope._replace(
        module=joined(scope.module, named_after_path if module is None else module),
        name=_named(scope.name, name),
        controller=spelt_name(controller) if controller else scope.controller,
        is_shallow=scope.is_shallow or bool(group.word("shallow")),
    )
    for path in map(plain_path, group.paths()):
        if scope.replaces and group.mark.kind == "route.router":
            path = ""
        outer, path = ("", path.lstrip("~")) if group.is_absolute(path) else (scope.path, path)
        shallow = scope.shallow
        if not scope.resource:
            shallow = Address(joined(shallow.path, group.word("shallow_path") or path), _named(shallow.name, name))
        yield scope._replace(path=joined(outer, path), shallow=shallow, replaces="replaces" in settings and bool(path))


def inside_resource(scope: Scope, declared: Declaration) -> Iterator[Scope]:
    for name in declared.captured_paths():
        yield _inside(scope, declared, plain_path(name))


def actions_of(declared: Declaration) -> list[Action]:
    only, without = declared.words("only"), declared.words("except") or ()
    lacking = declared.mark.settings.get("without", "").split() + (["index"] if declared.word("singular") else [])
    without = [*without, *lacking]
    return [
        each for each in declared.framework.actions if (only is None or each.name in only) and each.name not in without
    ]


def _inside(scope: Scope, declared: Declaration, name: str) -> Scope:
    framework = declared.framework
    is_singular = not framework.member or bool(declared.word("singular"))
    is_shallow = bool(declared.word("shallow")) or (scope.is_shallow and declared.word("shallow") is None)
    *parents, last = name.split(".") if "dotted" in declared.mark.settings else [name]
    outer = scope.path
    for parent in parents:
        outer = joined(joined(outer, parent), _parameter(declared, framework.nested, parent, framework.key))
    own = declared.word("path")
    own, key = last if own is None else own, declared.word("key") or _key_in_class(declared) or framework.key
    plural = declared.word("name") or name.strip("/")
    single = plural if is_singular else singularize(plural)
    many = plural if is_singular or single != plural else f"{plural}_index"
    collection = Address(joined(outer, own), _named(scope.name, many))
    home = scope.shallow if is_shallow and not is_singular else Address(outer, scope.name)
    steps = (
        _parameter(declared, each, declared.word("name") or last, key) for each in (framework.member, framework.nested)
    )
    member, nested = (joined(joined(home.path, own), "" if is_singular else step) for step in steps)
    new = Address(joined(collection.path, "new"), _named("new", _named(scope.name, single)))
    controller = declared.part("handler") or declared.option("controller")
    return scope._replace(
        path=nested,
        name=_named(home.name, single),
        module=joined(scope.module, declared.word("module") or ""),
        controller=spelt_name(controller) if controller else _usual_controller(name, is_singular),
        resource=Resource(collection, Address(member, _named(home.name, single)), new),
        is_shallow=is_shallow,
        is_nested=True,
        trims_slash=_lacks_slash(declared),
    )


def _key_in_class(declared: Declaration) -> str:
    evaluator, keys = declared.constants.evaluator, declared.framework.key_members
    named = definition(evaluator, declared.part("handler")) if keys else None
    members = (
        each for key in keys if named and named.place for each in evaluator.types.member_of(named.place, key).places
    )
    values = filter(None, (assigned(evaluator, named_at(evaluator, each)) for each in members))
    return next(map(declared.constants.text, values), "")


def _lacks_slash(declared: Declaration) -> bool:
    """Whether its router was told to leave the last slash off."""
    spellings, router = declared.framework.options.get("slash", ()), declared.part("router")
    options = declared.constants.followed(router).entries if router and spellings else {}
    return any(options[each].text.lower() == "false" for each in spellings if each in options)


def _parameter(declared: Declaration, template: str, resource: str, key: str) -> str:
    renamed = (keys := declared.option("keys")) and keys.entries.get(resource)
    last = resource.strip("/").rpartition("/")[2]
    singular = declared.constants.text(renamed) if renamed else singularize(last).replace("-", "_")
    return template.replace("%singular", singular).replace("%key", key)


def _usual_controller(name: str, is_singular: bool) -> str:
    return pluralize(name) if is_singular else name


def spelt_name(handler: Expression) -> str:
    """A class that is given as code lies in no group's module, which a leading slash says."""
    return "/" + handler.receiver.text if handler.receiver and handler.name == "class" else handler.content


def _named(*names: str) -> str:
    return "_".join(filter(None, names))
