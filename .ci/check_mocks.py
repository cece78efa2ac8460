"""Compares what the tests' mock forges were asked, and answered, with the forges' own descriptions.

Usage: check_mocks.py EXCHANGES NODE_MODULES

GitHub publishes its OpenAPI description and its GraphQL schema on npm. A mock's answer may leave
fields out, but each that it has must be a real one. GitLab publishes no package, so there the paths
and the fields of a request are compared with those that python-gitlab declares.
"""

import json
import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import gitlab.base
import gitlab.v4.objects
import graphql

Json = Any
TYPES: dict[str, type] = {"string": str, "integer": int, "boolean": bool, "array": list, "object": dict}
#: Where python-gitlab has a method in place of a declaration.
GITLAB_METHODS = {("GET", "/user"), ("POST", "draft_notes/bulk_publish")}


class GitHub:
    def __init__(self, modules: Path) -> None:
        self.api = json.loads((modules / "@octokit/openapi/generated/api.github.com.json").read_bytes())
        schema = (modules / "@octokit/graphql-schema/schema.graphql").read_text(encoding="utf-8")
        self.schema = graphql.build_schema(schema, assume_valid=True)

    def resolved(self, node: Json) -> Json:
        while "$ref" in node:
            _, _, kind, name = node["$ref"].split("/")
            node = self.api["components"][kind][name]
        return node

    def mismatches(self, value: Json, schema: Json, where: str, *, is_whole: bool) -> Iterator[str]:
        schema = self.resolved(schema)
        if value is None:
            yield from [] if schema.get("nullable") else [f"{where} cannot be null"]
        elif choices := schema.get("oneOf", schema.get("anyOf")):
            found = [list(self.mismatches(value, one, where, is_whole=is_whole)) for one in choices]
            yield from min(found, key=len)
        elif "allOf" in schema:
            parts = [self.resolved(part).get("properties", {}) for part in schema["allOf"]]
            joined = {"properties": {key: field for part in parts for key, field in part.items()}}
            yield from self.mismatches(value, joined, where, is_whole=is_whole)
        elif not isinstance(value, TYPES.get(schema.get("type"), object)) or value not in schema.get(
            "enum", [value]
        ):
            yield f"{where} cannot be {value!r}"
        elif isinstance(value, list):
            for item in value:
                yield from self.mismatches(item, schema["items"], f"{where}[]", is_whole=is_whole)
        elif isinstance(value, dict):
            yield from (
                f"{where} lacks {key}" for key in schema.get("required", []) if is_whole and key not in value
            )
            for key, item in value.items():
                field = schema.get("properties", {}).get(key)
                yield from (
                    self.mismatches(item, field, f"{where}.{key}", is_whole=is_whole)
                    if field
                    else [f"{where} has no {key}"]
                )

    def check(self, exchange: Json) -> Iterator[str]:
        if exchange["path"] == "/graphql":
            query = graphql.parse(exchange["body"]["query"])
            yield from (error.message for error in graphql.validate(self.schema, query))
            # Run on the mock's data, the query gives it back only if names and types agree.
            data = exchange["answer"]["data"]
            result = graphql.execute_sync(
                self.schema, query, data, variable_values=exchange["body"]["variables"]
            )
            yield from [] if result.data == data else [f"{result.errors or result.data} is not {data}"]
            return
        method = exchange["method"].lower()
        paths = [
            path
            for path in routes(tuple(self.api["paths"]), exchange["path"])
            if method in self.api["paths"][path]
        ]
        if not paths:
            yield "there is no such operation"
            return
        operation = self.api["paths"][paths[0]][method]
        known = {self.resolved(parameter)["name"] for parameter in operation["parameters"]}
        yield from (f"there is no parameter {name}" for name in exchange["query"] if name not in known)
        if exchange["body"] is not None:
            schema = operation["requestBody"]["content"]["application/json"]["schema"]
            yield from self.mismatches(exchange["body"], schema, "request", is_whole=True)
        if exchange["status"] < 300:
            response = self.resolved(operation["responses"][str(exchange["status"])])
            yield from self.mismatches(
                exchange["answer"],
                response["content"]["application/json"]["schema"],
                "answer",
                is_whole=False,
            )


@cache
def routes(patterns: tuple[str, ...], path: str) -> list[str]:
    """The patterns that match a path, the most literal first."""
    parts = path.split("/")

    def matches(pattern: str) -> bool:
        wanted = pattern.split("/")
        return len(wanted) == len(parts) and all(
            one == part or "{" in one for one, part in zip(wanted, parts, strict=True)
        )

    return sorted(filter(matches, patterns), key=lambda pattern: pattern.count("{"))


@cache
def gitlab_managers() -> dict[str, Any]:
    classes = [item for item in vars(gitlab.v4.objects).values() if isinstance(item, type)]
    managers: list[Any] = [item for item in classes if issubclass(item, gitlab.base.RESTManager)]
    paths = {f"{manager._path}{end}": manager for manager in managers for end in ["", "/{id}"]}
    # A status is created under another path than it is listed at.
    return paths | {"/projects/{id}/statuses/{sha}": gitlab.v4.objects.ProjectCommitStatusManager}


def check_gitlab(exchange: Json) -> Iterator[str]:
    method, path = exchange["method"], exchange["path"].replace("/team/project", "/1")
    if any(method == known and path.endswith(end) for known, end in GITLAB_METHODS):
        return
    paths = routes(tuple(gitlab_managers()), path)
    if not paths:
        yield "there is no such path"
    elif method in ("POST", "PUT"):
        manager = gitlab_managers()[paths[0]]
        fields, body = manager._create_attrs if method == "POST" else manager._update_attrs, exchange["body"]
        yield from (f"request lacks {key}" for key in fields.required if key not in body)
        yield from (f"request has no {key}" for key in body if key not in fields.required + fields.optional)


def main() -> None:
    github = GitHub(Path(sys.argv[2]))
    exchanges = [json.loads(line) for line in set(Path(sys.argv[1]).read_text(encoding="utf-8").splitlines())]
    faults = {
        f"{exchange['forge']}: {exchange['method']} {re.sub(r'[0-9a-f]{40}|[0-9]+', 'N', exchange['path'])}: {fault}"
        for exchange in exchanges
        for fault in (github.check if exchange["forge"] == "github" else check_gitlab)(exchange)
    }
    if {exchange["forge"] for exchange in exchanges} != {"github", "gitlab"}:
        faults.add("the exchanges are not those of both forges")
    print(*sorted(faults), f"{len(exchanges)} exchanges, {len(faults)} faults", sep="\n")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
