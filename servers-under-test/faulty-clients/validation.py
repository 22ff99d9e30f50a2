"""Holding a result against its `outputSchema`."""

from connection import McpError
from exact import Json
from faults import has


def validate(value: Json, schema: Json) -> None:
    # Most scenarios have no `outputSchema`, and need not wait for this import.
    import jsonschema
    import referencing

    usual = jsonschema.Draft7Validator if has("assumes-draft-07") else None
    dialect = jsonschema.validators.validator_for(schema, usual or jsonschema.Draft202012Validator)
    # Without a registry of its own, this library fetches what a `$ref` names.
    options: Json = {} if has("fetches-references") else {"registry": referencing.Registry()}
    try:
        dialect(schema, **options).validate(value)
    except Exception as error:
        raise McpError(f"the result does not fit the outputSchema: {error}") from error
