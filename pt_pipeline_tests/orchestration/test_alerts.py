import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from pt_pipeline import Project
from pt_pipeline.orchestration.build.alerts import send_alerts
from pt_pipeline.orchestration.plan.planner import Planner
from pt_pipeline_tests.projects import SETTINGS, land_rides, new_project, update


@pytest.fixture
def webhook():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            text = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["text"]
            server.texts += [text] * (server.status == 200)
            self.send_response(server.status)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.texts, server.status = [], 200
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def test_each_failure_is_sent_once_and_without_personal_data(tmp_path, webhook):
    root = new_project(tmp_path / "city")
    (root / "pipeline.toml").write_text(
        f"{SETTINGS}[alerts]\nwebhook_url = 'http://127.0.0.1:{webhook.server_port}/secret'"
    )
    (root / "landing/network/stops.csv").write_text("stop_id,lat,lon\nA,39.9,116.3\nB,39.95,116.4\n")
    (root / "landing/afc/Jo's rides.csv").write_text("who,when\nme,now\n")
    land_rides(root, "may.csv", "05-06", riders=range(2000))
    update(root)

    webhook.status = 500
    assert send_alerts(Planner(Project(root))) == "The alert was not sent (500). Check alerts.webhook_url."
    webhook.status = 200
    assert send_alerts(Planner(Project(root))) is None

    land_rides(root, "more.csv", "05-06", riders=[5000])
    for step in (send_alerts, lambda _: update(root), send_alerts):
        step(Planner(Project(root)))

    [text] = webhook.texts
    assert "Delivery 2 in landing/afc could not be read." in text
    assert "calibrate for 2019-05-06 failed. Some stop ids of the fares are not in the stop list." in text
    assert not any(word in text for word in ("Jo", "Home", "9000"))
