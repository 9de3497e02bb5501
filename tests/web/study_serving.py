"""A study's server in a thread."""

from ropeteam import ScriptedModel
from ropeteam.study.study import Study
from ropeteam.web.study.server import StudyServer
from tests.web.serving import Threaded


def go_on(client, position, *answers):
    body = {"position": position, "answers": {str(place): text for place, text in enumerate(answers)}}
    return client.post("/study/api/next", json=body)


class ServedStudy(Threaded):
    def __init__(self, folder, model=None, port=0):
        self.study = Study(folder)
        super().__init__(StudyServer(self.study, model or ScriptedModel(), host="127.0.0.1", port=port))

    def participant(self, **ids):
        """A client that has arrived, and keeps its cookie."""
        client = self.client()
        client.headers["Origin"] = self.url
        assert client.get("/study/", params=ids, follow_redirects=True).is_success
        return client
