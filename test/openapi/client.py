"""Sends Schemathesis's cases for each turn of a plan, and prints what each request showed.

The plan comes as JSON on standard input. Cases are made from the document and the seed alone.
Real ids are put in afterwards, so they cannot change what is generated.
"""

import functools
import json
import random
import sys
from collections import namedtuple

import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from schemathesis import GenerationMode
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi import checks

plan = json.load(sys.stdin)
schema = schemathesis.openapi.from_dict(plan["document"])
schema.config.generation.update(with_security_parameters=False, allow_extra_parameters=False)
schema.config.phases.coverage.unexpected_methods = set()
# Invalid input may be refused for something else first, such as a record that is gone.
schema.config.checks.negative_data_rejection.expected_statuses = ["4xx"]

schemathesis.serializer.alias("application/gzip", "application/octet-stream")

session = requests.Session()
session.trust_env = False


# A case is changed for each turn that sends it, so its generated parts are kept beside it.
Made = namedtuple("Made", "case valid path query body")


def drawn(operation):
    cases = []

    @seed(plan["seed"])
    @settings(
        max_examples=plan["examples"],
        phases=[Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(operation.as_strategy())
    def keep(case):
        cases.append(case)

    keep()
    return cases


@functools.cache
def cases_of(name):
    """Values at and past each stated bound, then random valid ones."""
    operation = schema.find_operation_by_id(name)
    edges = schema.iter_coverage_cases(
        operation,
        generation_modes=[GenerationMode.POSITIVE, GenerationMode.NEGATIVE],
        generation_config=schema.config.generation,
    )
    cases = [case for case in edges if case.meta.phase.data.parameter_location != "path"]
    kept = random.Random(plan["seed"]).sample(range(len(cases)), min(len(cases), plan["edges"]))
    cases = [cases[index] for index in sorted(kept)] + drawn(operation)
    return [
        Made(case, case.meta.generation.mode.is_positive, case.path_parameters, case.query, case.body)
        for case in cases
    ]


def with_known(value, turn, name=""):
    """Names real records in a valid value, so that the request gets past looking them up."""
    if name == "reads":  # Its keys are kinds of source, one of which is "requirement".
        return value
    if isinstance(value, dict):
        return {key: with_known(member, turn, key) for key, member in value.items()}
    if isinstance(value, list):
        return [with_known(member, turn, name) for member in value]
    known = plan["known"].get(name)
    return known[turn % len(known)] if known and type(known[0]) is type(value) else value


def send(case, token, valid):
    reply = case.call(
        base_url=plan["url"],
        session=session,
        headers={"authorization": f"Bearer {token}"},
        allow_redirects=False,
        timeout=120,
    )
    chosen = [
        checks.status_code_conformance,
        checks.content_type_conformance,
        checks.response_schema_conformance,
        *([] if valid else [checks.negative_data_rejection]),
    ]
    try:
        case.validate_response(reply, checks=chosen)
        faults = []
    except FailureGroup as group:
        faults = [f"{one.title}: {one.message[:400]}" for one in group.exceptions]

    refused = reply.status_code >= 400
    return {
        "valid": valid,
        "sent": f"{reply.request.path_url[:300]} {str(reply.request.body)[:600]}",
        "status": reply.status_code,
        "type": reply.headers.get("content-type", [""])[0],
        "text": reply.text if refused else "",
        "faults": faults,
    }


for turn in plan["turns"]:
    cases = cases_of(turn["operation"])
    if turn["only"] is not None:
        cases = [made for made in cases if made.valid][-turn["only"] :]

    for index, (case, valid, path, query, body) in enumerate(cases):
        real = {name: ids[index % len(ids)] for name, ids in turn["path"].items()}
        case.path_parameters = {**path, **real}
        if valid:
            as_made = index % 4 == 3
            case.query = query if as_made else with_known(query, index)
            case.body = body if as_made else with_known(body, index)
        shown = send(case, turn["token"], valid)
        print(json.dumps({"turn": turn["name"], "operation": turn["operation"], **shown}))
