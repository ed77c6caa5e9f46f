from pt_pipeline.orchestration.build.budget import memory_share
from pt_pipeline.project import Project
from pt_pipeline_tests.projects import SETTINGS


def test_workers_share_the_memory_and_know_how_many_are_busy(tmp_path):
    (tmp_path / "pipeline.toml").write_text(SETTINGS + "[resources]\nmemory_gb = 11\nworkers = 2")
    project = Project(tmp_path)
    with memory_share(project, everything=False) as first, memory_share(project, everything=False) as second:
        assert (first, second) == ((3000, 1), (3000, 2))
    with memory_share(project, everything=True) as alone:
        assert alone == (6000, 1)
