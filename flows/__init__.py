"""The Prefect flows, and the pipelines that they run."""

import os

from tagscore.runtime.allocators import reuse_freed_memory

# Prefect reads these when it is imported. Its embedded server is slow to start the first time.
os.environ.setdefault("DO_NOT_TRACK", "1")
os.environ.setdefault("PREFECT_SERVER_ANALYTICS_ENABLED", "false")
os.environ.setdefault("PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS", "180")

# A worker starts a process for each flow run, and names the run in its environment.
if "PREFECT__FLOW_RUN_ID" in os.environ:
    reuse_freed_memory()
