"""Terraform source through the command: changed files, --var-file, fixes and secrets."""

from tests.support.terraform import call, tpu_pool, variable

MODULE = {"modules/pool/main.tf": tpu_pool("var.shape"), "modules/pool/variables.tf": variable("shape")}
RULE = "tpu-topology-divisible"


def test_a_change_to_any_file_of_a_module_checks_it_through_its_callers(cli):
    root = {"prod/main.tf": call("../modules/pool", shape="local.shape"), "prod/locals.tf": 'locals { shape = "3x3" }'}
    cli.write(
        MODULE | root | {"other/main.tf": tpu_pool(), "prod/README.md": "", "other/bad/main.tf": tpu_pool('"5x5"')}
    )
    for path in (*MODULE, *root):
        assert cli.found("--changed", path) == [(RULE, "prod/locals.tf")]
    assert cli.found("--changed", "other/main.tf", "prod/README.md") == []


def test_fix_edits_the_literal_in_the_named_file_and_shows_no_secret(cli):
    values = 'token = "hunter2"\npool  = { key = "hunter2", nodes = 3 } # hunter2\n'
    cli.write({"main.tf": tpu_pool(nodes="var.pool.nodes") + variable("pool"), "prod.tfvars": values})
    done = cli("check", "--var-file", "prod.tfvars")
    assert (done.returncode, "nodes = 3" in done.stdout, "hunter2" in done.stdout) == (1, True, False)
    assert "hunter2" not in cli("fix", "--unsafe", "--diff", "--var-file", "prod.tfvars").stdout
    assert cli("fix", "--unsafe", "--var-file", "prod.tfvars").returncode == 0
    assert cli.read("prod.tfvars").decode() == values.replace("= 3", "= 4")


def test_a_broken_tfvars_file_shows_no_secret(cli):
    cli.write({"main.tf": tpu_pool(), "prod.tfvars": 'a = 1\ntoken = hunter2 "hunter2\n'})
    done = cli("check", "--var-file", "prod.tfvars")
    assert (done.returncode, "prod.tfvars:2" in done.stdout, "hunter2" in done.stdout) == (1, True, False)


def test_fix_leaves_what_is_computed(cli):
    cli.write({"main.tf": (text := tpu_pool(nodes="1 + 2"))})
    assert (cli("fix", "--unsafe").returncode, cli.read("main.tf").decode()) == (1, text)


def test_an_ignore_comment_in_another_file_of_the_module(cli):
    cli.write(
        {"main.tf": tpu_pool("local.a"), "a.tf": f'locals {{\n  a = "3x3" # chipgate: ignore[{RULE}] a trial\n}}'}
    )
    assert cli("check", "main.tf").returncode == 0


def test_the_test_command_takes_a_file_of_variables(cli):
    cli.write({f"cases/{RULE}/bad/main.tf": tpu_pool("var.shape") + variable("shape"), "odd.tfvars": 'shape = "3x3"'})
    assert cli("test", "cases", "--var-file", "odd.tfvars").stdout.endswith("1 passed, 0 failed\n")
