"""The Helm chart, and the file rendered from it, as lists of objects."""

import json

import yaml

from tests.support.programs import PROJECT, run

MANIFESTS = PROJECT / "manifests"
CHART = MANIFESTS / "chart"
INSTALL_YAML = MANIFESTS / "install.yaml"
MUTATING, VALIDATING = REGISTRATIONS = ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")


def objects_in(text):
    return [document for document in yaml.load_all(text, yaml.CSafeLoader) if document]


def shipped():
    return objects_in(INSTALL_YAML.read_text())


def helm_template(values, release="chipgate", namespace="chipgate", check=True):
    arguments = ("template", release, CHART, "--namespace", namespace, "--values", "-")
    return run("helm", *arguments, input=json.dumps(values), check=check)


def rendered(**values):
    """What install.yaml would hold with these values."""
    return objects_in(helm_template({"createNamespace": True, **values}).stdout)


def of_kind(objects, *kinds):
    return [each for each in objects if each["kind"] in kinds]


def only(objects, kind):
    (found,) = of_kind(objects, kind)
    return found


def webhooks_in(objects):
    return [webhook for registration in of_kind(objects, *REGISTRATIONS) for webhook in registration["webhooks"]]
