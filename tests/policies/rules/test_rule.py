"""What a site's own rule gets from the decorator, and how rules are found."""

from types import ModuleType

from chipgate.rules import FAMILIES, builtin_rules, rules_in
from chipgate.rules.rule import Example, Option, rule
from chipgate.subjects.pool import Pool
from chipgate.subjects.workload import Workload


def check(subject, context):
    """Jobs need
    an owner.

    Somebody pays for them.

    Add a label.
    """
    return ()


def test_by_default_a_rule_denies_on_any_accelerator():
    made = rule("site-owner", on=Workload)(lambda subject, context: ())
    assert (made.id, made.on, made.severity, made.accelerator) == ("site-owner", (Workload,), "error", None)
    assert (made.options, made.quiet_after, made.any_alternative, made.examples) == ({}, (), False, None)
    assert (made.summary, made.explanation) == ("", "")


def test_a_rule_keeps_what_it_is_given():
    def examples():
        return Example("failing"), Example("passing")

    settings = {
        "on": (Workload, Pool),
        "severity": "warning",
        "accelerator": "gpu",
        "quiet_after": ("gpu-request",),
        "any_alternative": True,
        "examples": examples,
    }
    made = rule("site-owner", **settings)(check)
    assert {name: getattr(made, name) for name in settings} == settings
    assert made.check is check


def test_an_option_has_the_type_of_its_default_unless_it_names_one():
    made = rule("site-owner", on=Workload, options={"most": 8, "team": Option(None, str | None)})(check)
    assert made.options == {"most": Option(8, int), "team": Option(None, str | None)}


def test_the_first_paragraph_is_the_summary():
    made = rule("site-owner", on=Workload)(check)
    assert (made.summary, made.explanation) == ("Jobs need an owner.", "Somebody pays for them.\n\nAdd a label.")


def test_a_module_does_not_own_the_rules_that_it_imports():
    module = ModuleType(__name__)
    module.own, module.imported = rule("site-owner", on=Workload)(check), builtin_rules()[0]
    assert rules_in(module) == [module.own]


def test_built_in_rules_come_family_by_family():
    assert tuple(dict.fromkeys(each.id.partition("-")[0] for each in builtin_rules())) == FAMILIES
