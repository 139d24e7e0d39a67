"""Connecting to Ray."""

import contextlib
import logging
import os
import site
import tempfile
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def connected(cpus: int | None = None) -> Iterator[None]:
    """Join the cluster at RAY_ADDRESS, or start a one-node instance that stays on loopback."""
    address = os.environ.get("RAY_ADDRESS") or "local"
    with contextlib.ExitStack() as stack:
        # Ray reads these as it is imported. The second has it use 127.0.0.1, on Linux too.
        private = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
        stack.enter_context(_environment(private if address == "local" else {}))
        import ray

        stack.callback(ray.shutdown)
        if address != "local":
            ray.init(address, logging_level=logging.ERROR)
        else:
            # Even with statistics off, Ray asks the cloud metadata addresses which cloud it is
            # on, unless the home folder has a cluster file. So its servers get a home with one.
            home = stack.enter_context(tempfile.TemporaryDirectory(prefix="ecs-dino-"))
            Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
            homes = "HOME", "USERPROFILE"
            # The workers keep the real one, and must be told where Ray puts this instance's token.
            token = os.environ.get("RAY_AUTH_TOKEN_PATH", str(Path(home, ".ray", "auth_token")))
            for_workers = dict.fromkeys(homes, str(Path.home())) | {"RAY_AUTH_TOKEN_PATH": token}
            with _environment(dict.fromkeys(homes, home) | {"PYTHONUSERBASE": site.getuserbase()}):
                ray.init(
                    "local", num_cpus=cpus, include_dashboard=False, logging_level=logging.ERROR,
                    runtime_env={"env_vars": for_workers},
                )  # fmt: skip
        yield


@contextlib.contextmanager
def _environment(values: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in values}
    os.environ.update(values)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value
