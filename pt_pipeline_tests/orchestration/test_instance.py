import dagster as dg

from pt_pipeline import Project
from pt_pipeline.orchestration.launch.instance import prepare_instance
from pt_pipeline_tests.projects import new_project


def test_a_half_made_instance_is_made_again_and_a_whole_one_keeps_its_history(tmp_path):
    project = Project(new_project(tmp_path))
    (tmp_path / ".dagster/history").mkdir(parents=True)
    (tmp_path / ".dagster/history/event_log.db").touch()

    with dg.DagsterInstance.from_config(str(prepare_instance(project))) as instance:
        instance.report_runless_asset_event(dg.AssetMaterialization("stops"))
    with dg.DagsterInstance.from_config(str(prepare_instance(project))) as instance:
        assert instance.all_asset_keys() == [dg.AssetKey("stops")]
