"""Checking arguments against a tool's JSON schema."""

from ropeteam.values.base import Arguments
from ropeteam.values.tool import ToolSpec

_LONGEST_PROBLEM = 200


def argument_problems(tool: ToolSpec, arguments: Arguments, *, partial: bool = False) -> list[str]:
    """What is wrong with the arguments, a line each. `partial` lets required ones be absent."""
    import jsonschema
    import referencing
    import referencing.exceptions

    schema = {**tool.parameters, "required": []} if partial else tool.parameters
    validator = jsonschema.validators.validator_for(schema, default=jsonschema.Draft202012Validator)
    try:
        validator.check_schema(schema)
        # An empty registry keeps a schema's `$ref` from fetching a URL.
        errors = list(validator(schema, registry=referencing.Registry()).iter_errors(arguments))
    except (jsonschema.SchemaError, referencing.exceptions.Unresolvable, RecursionError) as error:
        return [f"the tool's own schema is broken ({str(error).splitlines()[0][:_LONGEST_PROBLEM]})"]
    problems = []
    for problem in errors:
        message = problem.message
        if problem.path and problem.path[0] in tool.secrets:
            message = f"the value fails the schema's '{problem.validator}' rule"
        place = ".".join(str(part) for part in problem.path)
        problems.append((f"{place}: {message}" if place else message)[:_LONGEST_PROBLEM])
    # Most schemas don't forbid unknown names, yet a misspelt one would be dropped without a word.
    if tool.properties and not {"additionalProperties", "patternProperties"} & schema.keys():
        known = ", ".join(tool.properties)
        unknown = [name for name in arguments if name not in tool.properties]
        problems += [f"there is no parameter '{name}' (it takes {known})" for name in unknown]
    return problems
