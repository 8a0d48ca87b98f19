"""What an apply request must and may hold."""

from itertools import pairwise

from interop.client import Object, Reply
from interop.parity.api import Api
from interop.parity.cases.applying.subject import Subject, config_map, deployment, managers, with_main
from interop.parity.kit.custom_views import says
from interop.parity.kit.objects import POD, Objects, workload_spec
from interop.parity.kit.views import ABSENT, changed, pick, version
from interop.parity.registry import case


@case
def creates_and_then_updates(api: Api) -> None:
    subject = Subject(api, "ConfigMap", None)
    subject.apply("one", {"labels": {"tier": "web"}}, data={"a": "1"})
    subject.apply("one", {"labels": {"tier": "web"}}, data={"a": "2"})


@case
def body_may_be_yaml(api: Api) -> None:
    config_map(api, "data", "immutable", "metadata.labels").send(
        "# a comment\napiVersion: v1\nkind: ConfigMap\nimmutable: no\n"
        "metadata:\n  name: a\n  labels: &shared {tier: web}\n"
        "data:\n  <<: *shared\n  number: '1'\n  text: |\n    two\n    lines\n",
        fieldManager="one",
    )


@case
def field_manager_is_required_and_checked(api: Api) -> None:
    subject = Subject(api, "ConfigMap", managers)
    subject.send(subject.objects.part("a"))
    for manager in ("m" * 129, "two\nlines", "any printable/text: " + "m" * 108):
        subject.apply(manager, data={"a": "1"})


@case
def body_must_say_what_it_is(api: Api) -> None:
    subject = config_map(api)
    body = subject.objects.part("a", data={"a": "1"})
    for path, value in (
        ("apiVersion", ABSENT),
        ("kind", ABSENT),
        ("kind", "Secret"),
        ("apiVersion", "apps/v1"),
        ("metadata.name", "other"),
        ("metadata.name", ABSENT),
        ("metadata.namespace", "default"),
    ):
        subject.send(changed(body, path, value), fieldManager="one")
    for text in ("kind: [", "- a list", ""):
        subject.send(text, fieldManager="one")


@case
def creation_is_validated_and_needs_its_namespace(api: Api) -> None:
    subject = deployment(api, pick("metadata.name"))
    subject.apply("one", spec=workload_spec(replicas=-1))
    subject.get()
    nowhere = Objects(api, "ConfigMap", namespace=f"absent-{api.id}")
    nowhere.apply("one", nowhere.part("a"))


def refused(api: Api, subject: Subject, body: Object) -> Reply:
    """The reference server mostly answers with 500. Any refusal will do, so the code is wording."""
    reply = api.patch(
        subject.path, body, "apply", query={"fieldManager": "one", "fieldValidation": "Ignore"}, record=False
    )
    api.note("apply", {"refused": reply.code >= 400, "~code": reply.code})
    return reply


@case
def unknown_fields_and_wrong_types_are_always_refused(api: Api) -> None:
    subject = config_map(api)
    subject.apply("one", data={"a": "1"})
    says(api, refused(api, subject, subject.objects.part("a", stray=1)), "stray")
    refused(api, subject, subject.objects.part("a", data={"a": 2}))
    refused(api, subject, subject.objects.part("a", data=["a"]))
    subject.get()


@case
def repeated_yaml_key_warns_or_fails_as_asked(api: Api) -> None:
    subject = config_map(api)
    text = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  a: first\n  a: last\n"
    for level in ("Strict", "Warn", "Ignore"):
        subject.send(text, fieldManager="one", fieldValidation=level)


@case
def dry_run_shows_owners_and_conflicts_and_stores_nothing(api: Api) -> None:
    subject, dry = config_map(api), {"dryRun": "All"}
    subject.apply("one", data={"a": "1"}, query=dry)
    subject.apply("one", data={"a": "1"})
    subject.apply("two", data={"a": "2"}, query=dry)
    subject.apply("two", data={"a": "2"}, query=dry, force=True)
    subject.get()


@case
def resource_version_is_a_precondition(api: Api) -> None:
    subject = Subject(api, "ConfigMap", pick("data"))
    first = {"resourceVersion": version(subject.apply("one", data={"a": "1"}).json)}
    subject.apply("one", first, data={"a": "2"})
    subject.apply("one", first, data={"a": "3"}, force=True)
    subject.objects.remove("a")
    subject.apply("one", first, data={"a": "4"})


@case
def uid_is_a_precondition_and_forbids_creation(api: Api) -> None:
    subject = Subject(api, "ConfigMap", pick("data"))
    first = {"uid": subject.apply("one", data={"a": "1"})["metadata"]["uid"]}
    subject.apply("one", first, data={"a": "2"})
    subject.objects.remove("a")
    subject.apply("one", first, data={"a": "3"})
    subject.apply("one", data={"a": "4"})
    subject.apply("one", first, data={"a": "5"})


@case
def applying_the_same_again_is_not_a_write(api: Api) -> None:
    subject, spec = deployment(api, pick("metadata.generation")), with_main(ports=[{"containerPort": 80}])
    seen = [version(subject.apply(manager, spec=spec).json) for manager in ("one", "one", "two", "two")]
    api.note("the version moved", [old != new for old, new in pairwise(seen)])


@case
def values_that_the_server_rewrites_do_not_cause_writes(api: Api) -> None:
    subject = deployment(api, pick(f"{POD}.containers.0.resources", "metadata.generation"))
    spec = with_main(resources={"limits": {"cpu": 0.5, "memory": "1024Mi"}})
    subject.apply("one", spec=spec)
    before = version(subject.age())
    api.note("same version", version(subject.apply("one", spec=spec).json) == before)
