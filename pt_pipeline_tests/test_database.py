import os
import subprocess
import sys


def test_only_the_cores_that_the_process_may_use_are_counted():
    code = f"""
import os; os.sched_setaffinity(0, [{min(os.sched_getaffinity(0))}])
from pt_pipeline.database import connect, setting
from pt_pipeline.settings.operations import ResourceSettings
print(ResourceSettings(memory_gb=64).worker_count, setting(connect(), "threads"))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "1 1\n"
