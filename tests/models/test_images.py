import json

import pytest

from ropeteam.models.spec import load_model
from ropeteam.values.model import CannotSee, Image, Message, Prompt
from tests.models.servers import failure, serving
from tests.models.test_hosted import every_provider, pytestmark, server  # noqa: F401

IMAGE = Image(media_type="image/png", data="cGljdHVyZXMh")
PROMPT = Prompt(
    purpose="test", messages=(Message(role="user", text="How many?", images=(IMAGE,)),), prefill="It"
)


@every_provider
async def test_an_image_reaches_every_provider(server, spec):  # noqa: F811
    await server.model(spec).generate(PROMPT)
    assert IMAGE.data in json.dumps(server.posts[-1].body)


async def test_a_model_that_cannot_see_says_so():
    with pytest.raises(CannotSee, match="can't see images"):
        await load_model("local").generate(PROMPT)
    with serving(lambda _: failure(400, "image input is not supported")) as url, pytest.raises(CannotSee):
        await load_model(f"{url}#text-only").generate(PROMPT)


def test_a_message_without_images_does_not_mention_them():
    assert Message(role="user", text="Hi").model_dump() == {"role": "user", "text": "Hi"}
