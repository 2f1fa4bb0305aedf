"""The public surface, and what would count as breaking it."""

import typer

from gateway.cli.main import app

LOWER_BOUNDS = ("minimum", "exclusiveMinimum", "minLength", "minItems")
UPPER_BOUNDS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems")
# Answers that a program gets only once it names a squad, which no earlier one could.
ASKED_FOR = [{"$ref": "#/components/schemas/VapiSquad"}]


def command_line(command=None, prefix="callmemory"):
    """Each command, and each command with each of its options."""
    command = command or typer.main.get_command(app)
    options = (
        name for parameter in command.params for name in parameter.opts if name.startswith("-")
    )
    lines = [prefix, *(f"{prefix} {name}" for name in options)]
    for name, inner in getattr(command, "commands", {}).items():
        lines += command_line(inner, f"{prefix} {name}")
    return sorted(lines)


class ApiComparison:
    def __init__(self, old, new):
        self._old, self._new = old, new

    def breaks(self):
        for path, methods in self._old["paths"].items():
            for method, old in methods.items():
                if (new := self._new["paths"].get(path, {}).get(method)) is None:
                    yield f"{method} {path} is gone"
                else:
                    yield from (f"{method} {path}: {fault}" for fault in self._operation(old, new))

    def _operation(self, old, new):
        yield from self._schema(_as_object(old), _as_object(new), "request", is_input=True)
        for status, response in old["responses"].items():
            if status not in new["responses"]:
                yield f"the response {status} is gone"
            else:
                yield from self._schema(
                    _content(response), _content(new["responses"][status]), status, is_input=False
                )

    def _schema(self, old, new, where, *, is_input, within=()):
        if (reference := old.get("$ref")) and reference in within:
            return
        options = {"is_input": is_input, "within": (*within, reference)}
        old, new = _resolved(old, self._old), _resolved(new, self._new)
        olds, news = _members(old), _members(new)
        if len(olds) > 1 or len(news) > 1:
            # All that could be sent must still be taken; all that may be given must be familiar.
            for one in olds if is_input else (one for one in news if one not in ASKED_FOR):
                pairs = [
                    (one, other) if is_input else (other, one)
                    for other in (news if is_input else olds)
                ]
                yield from min(
                    (list(self._schema(*pair, where, **options)) for pair in pairs), key=len
                )
            return
        if old.get("type") != new.get("type") and (new if is_input else old).get("type"):
            yield f"{where} has another type"
        yield from (
            f"{where} {fault}" for fault in (_narrowings if is_input else _omissions)(old, new)
        )
        for name, inner in old.get("properties", {}).items():
            if name not in new.get("properties", {}):
                yield f"{where}.{name} is gone"
            else:
                yield from self._schema(
                    inner, new["properties"][name], f"{where}.{name}", **options
                )
        if "items" in old:
            yield from self._schema(old["items"], new.get("items", {}), f"{where}[]", **options)


def _narrowings(old, new):
    yield from (
        f"now requires {name}" for name in {*new.get("required", ())} - {*old.get("required", ())}
    )
    if "enum" in new and not set(old.get("enum", [object()])) <= set(new["enum"]):
        yield "takes fewer values"
    if new.get("pattern") not in {None, old.get("pattern")}:
        yield "has another pattern"
    for bounds, sign in ((LOWER_BOUNDS, 1), (UPPER_BOUNDS, -1)):
        for bound in (bound for bound in bounds if bound in new):
            if bound not in old or sign * new[bound] > sign * old[bound]:
                yield f"has a tighter {bound}"


def _omissions(old, new):
    return (
        f"may now omit {name}" for name in {*old.get("required", ())} - {*new.get("required", ())}
    )


def _as_object(operation):
    inputs = {
        f"{p['in']}:{p['name']}": (p["schema"], p["required"])
        for p in operation.get("parameters", ())
    }
    if body := operation.get("requestBody"):
        inputs["body"] = (_content(body), body.get("required"))
    return {
        "properties": {name: schema for name, (schema, _) in inputs.items()},
        "required": [name for name, (_, required) in inputs.items() if required],
    }


def _content(message):
    return next(iter(message.get("content", {}).values()), {}).get("schema", {})


def _members(schema):
    return schema.get("anyOf") or schema.get("oneOf") or [schema]


def _resolved(schema, document):
    return (
        document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
        if "$ref" in schema
        else schema
    )
