import os
import subprocess


def run(*command, cwd, check=True, **env):
    """Apart from any git hook that the tests themselves run under, and from the user's git settings."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, **{name: str(value) for name, value in env.items()}}
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=environment, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    assert done.returncode == 0 or not check, done.stdout
    return done


def commit_all(folder, check=True, **env):
    run("git", "init", "-q", cwd=folder)
    run("git", "add", "-A", cwd=folder)
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    return run("git", *identity, "commit", "-qm", "test", cwd=folder, check=check, **env)
