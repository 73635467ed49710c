import pytest

from tests.support import programs


@pytest.mark.parametrize(("ci", "outcome"), [("", pytest.skip.Exception), ("true", pytest.fail.Exception)])
def test_a_program_that_cannot_be_had_skips_the_test_except_in_ci(monkeypatch, tmp_path, ci, outcome):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CI", ci)
    monkeypatch.setattr(programs, "TOOLS", tmp_path)
    monkeypatch.setattr(programs, "_install", programs._install.__wrapped__)
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception), match="none of micromamba") as raised:
        programs.program("etcd")
    assert raised.type is outcome
