"""A study's server in a thread."""

import threading

from ropeteam import ScriptedModel
from ropeteam.room.access import sign_in_owner
from ropeteam.study.study import Study
from ropeteam.web.study.server import StudyServer
from tests.web.serving import PATIENCE_SECONDS, Served, until


def go_on(client, position, *answers):
    body = {"position": position, "answers": {str(place): text for place, text in enumerate(answers)}}
    return client.post("/study/api/next", json=body)


class ServedStudy(Served):
    def __init__(self, folder, model=None, port=0):
        self.study = Study(folder)
        self.server = StudyServer(self.study, model or ScriptedModel(), host="127.0.0.1", port=port)
        self._thread = threading.Thread(target=self.server.serve_forever, daemon=True)
        self._thread.start()
        until(lambda: self.server.started)
        super().__init__(f"http://127.0.0.1:{self.server.address.port}", sign_in_owner(self.study.database))

    def participant(self, **ids):
        """A client that has arrived, and keeps its cookie."""
        client = self.client()
        client.headers["Origin"] = self.url
        assert client.get("/study/", params=ids, follow_redirects=True).is_success
        return client

    def close(self):
        super().close()
        self.server.should_exit = True
        self._thread.join(PATIENCE_SECONDS)
