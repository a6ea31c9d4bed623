"""Which definition a name refers to: by scope for a bare name, and by its receiver's type for a member."""

from vera.graph.code import Code
from vera.graph.evaluator.annotations import has_no_bound, is_in_a_type, type_named
from vera.graph.evaluator.conventions import origins
from vera.graph.evaluator.evaluation import Evaluation
from vera.graph.evaluator.overloads import chosen_overloads
from vera.graph.evaluator.resolution import FOREIGN_VALUE, INHERITED, NOTHING, UNKNOWN, Resolution
from vera.graph.evaluator.variables import Variable, source_of, variable_at
from vera.records import CALLABLE_KINDS, VALUE_KINDS
from vera.syntax.expressions import Expression


def meaning(evaluator: Evaluation, name: Expression, word: str) -> Resolution:
    code, dialect = evaluator.table.code(name.file), evaluator.dialect_of(name.file)
    if (entry := code.imports_by_offset.get(name.start)) and entry.name and entry.module:
        return evaluator.scopes.imported(code.file, entry)
    if (resolved := dialect.meaning(evaluator, name, word)) is None:
        if name.role == "key" and (labelled := evaluator.label(name, word)).places and labelled.is_certain:
            return labelled
        resolved = _member(evaluator, code, name, word) if name.is_member_name else _bare(evaluator, code, name, word)
    if code.language.separate_fields and any(each.symbol.kind == "field" for each in resolved.places):
        fitting = [each for each in resolved.places if (each.symbol.kind in CALLABLE_KINDS) == _is_run(code, name)]
        resolved = resolved._replace(places=tuple(fitting) or resolved.places)
    return chosen_overloads(evaluator, resolved, name) if dialect.has_overloads else resolved


def _is_run(code: Code, name: Expression) -> bool:
    return code.is_call(name.start) or name.is_scoped


def _member(evaluator: Evaluation, code: Code, name: Expression, word: str) -> Resolution:
    is_implied = (
        name.receiver is None and name.whole.start < name.start
    )  # as in `.init()`, by the type that is expected
    receiver = evaluator.expected(name.call or name.whole) if is_implied else evaluator.value(name.receiver)
    if receiver.type_name and not receiver.is_certain:  # a list has no member of its elements
        return FOREIGN_VALUE
    resolved = evaluator.member(receiver, word, code.file)
    if not resolved.is_certain and receiver.module and (default := evaluator.scopes.default_of(receiver.module)):
        return evaluator.types.member(evaluator.of(default), word, code.file)
    if not resolved.is_certain:
        return _by_path(evaluator, code, name, word) or _inherited(evaluator, receiver) or resolved
    # `Trait::method(&value)` is a call through the trait too.
    is_dispatched = receiver.is_instance or any(each.symbol.kind == "trait" for each in receiver.places)
    return resolved._replace(receivers=receiver.places) if is_dispatched else resolved


def _by_path(evaluator: Evaluation, code: Code, name: Expression, word: str) -> Resolution | None:
    """A receiver may be the whole path of a module, which needs no import."""
    links = name.receiver.chain if name.receiver else []
    if not links or links[0].kind != "name" or any(each.kind not in ("name", "member") for each in links):
        return None
    first, steps = links[0].text, [each.name for each in links]
    if variable_at(code, links[0], first) or first in evaluator.scopes.bindings(code.file) or has_no_bound(first):
        return None
    is_scoped = name.is_scoped
    is_a_package = evaluator.scopes.modules(code.file).declared.files(tuple(steps))
    is_a_type = code.language.visibility != "file" and steps[-1][:1].isupper()
    if not (is_scoped or is_a_package or is_a_type):
        return None
    resolved = evaluator.scopes.by_path(code.file, ("::" if is_scoped else ".").join(steps), word)
    return resolved if resolved.is_certain and (resolved.places or (is_scoped and first.islower())) else None


def _inherited(evaluator: Evaluation, receiver: Resolution) -> Resolution | None:
    is_known = receiver.is_certain and receiver.places
    is_library = is_known and all(map(evaluator.types.has_the_rest_from_a_library, receiver.places))
    return INHERITED._replace(receivers=receiver.places) if is_library else None


def _bare(evaluator: Evaluation, code: Code, name: Expression, word: str) -> Resolution:
    language, scopes, dialect = code.language, evaluator.scopes, evaluator.dialect_of(code.file)
    variable = _variable_of(evaluator, code, name)
    is_a_type = is_in_a_type(name) and (not _is_generic(variable) if variable else language.implicit_self)
    if is_a_type and ((named := type_named(evaluator, name, word)).places or variable):
        return named
    if variable and not variable.is_global and not (dialect.keeps_methods_apart and code.is_call(name.start)):
        return Resolution(is_certain=True, variable=variable)
    if any(each.name == word for each in code.names.locals):  # markup declares it
        return NOTHING
    sees_members = language.implicit_self or language.template_tags or language.component_folders
    own_type = evaluator.types.enclosing_type(code, name.start) if sees_members else UNKNOWN
    if nested := scopes.nested(code, name.start, word):
        return Resolution(tuple(nested), is_certain=True, receivers=own_type.places)
    if own_type.places and (inherited := evaluator.member(own_type, word, code.file)).is_certain:
        return inherited._replace(receivers=own_type.places)
    resolved = dialect.at_top(evaluator, name, word)
    if word in scopes.bindings(code.file):
        return resolved
    if _is_left_to_own_type(evaluator, code, name, resolved) and (inherited_call := _inherited(evaluator, own_type)):
        return inherited_call
    if resolved.is_certain and resolved.places:
        return resolved
    for origin, rule in () if language.implicit_self or resolved.places else origins(word, code.file.language):
        if rule.used_in and any(rule.serves(each.symbol) for each in scopes.at_top(code.file, origin).places):
            return scopes.at_top(code.file, origin)
    if variable and variable.is_global:  # it tells a type, but hides nothing
        is_declaration = variable.declared is name
        return Resolution(() if is_declaration else resolved.places, is_declaration, variable=variable)
    return resolved


def _variable_of(evaluator: Evaluation, code: Code, name: Expression) -> Variable | None:
    """Unless the outline lists it too, or it is an import, or it is assigned a function that the outline lists."""
    if not (variable := variable_at(code, name, name.text)):
        return None
    if is_an_import(evaluator, variable):
        return None
    declared, source = variable.declared, source_of(variable.declared)
    line, frame = code.line(declared.start), declared.enclosing("function", "type")
    is_parameter = source and source.parameter
    for _, symbol in evaluator.table.in_file(name.text, code.file):
        if symbol.line == line and (symbol.kind != "field" or (frame and frame.kind == "type")):
            if code.name_offset(symbol) in (declared.start, declared.start + 1):
                return None
        elif symbol.kind == "function" and frame and line < symbol.line <= code.line(frame.end) and not is_parameter:
            return None
    return variable


def is_an_import(evaluator: Evaluation, variable: Variable) -> bool:
    """As in `const fs = require("fs")`."""
    name, source = variable.declared, source_of(variable.declared)
    imports = evaluator.scopes.bindings(name.file).get(name.text, ())
    return bool(source) and any(
        each.module and source and source.holder.start <= each.offset < source.holder.end for each in imports
    )


def _is_generic(variable: Variable) -> bool:
    return "generic" in (variable.declared.role, variable.declared.parent and variable.declared.parent.role)


def _is_left_to_own_type(evaluator: Evaluation, code: Code, name: Expression, at_top: Resolution) -> bool:
    """Whether nothing else offers a bare name: no free function, outer type or block with its own receiver."""
    if not code.language.implicit_self or at_top.foreign or not (name.text[0].islower() or code.is_call(name.start)):
        return False
    if any(each.symbol.kind not in ("method", *VALUE_KINDS) or not each.symbol.owner for each in at_top.places):
        return False
    if ("*" in evaluator.scopes.bindings(code.file) and at_top.is_certain) or not code.function_at(name.start):
        return False
    outer = map(evaluator.table.parent, evaluator.types.enclosing_type(code, name.start).places)
    is_in_block = (function := name.enclosing("function")) is not None and function.role == "argument"
    return not is_in_block and not any(each and each.kind != "module" for each in outer)
