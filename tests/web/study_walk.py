"""Going through a study in a browser."""

import re

from playwright.sync_api import expect


def position_of(page):
    return int(re.sub(r"\D", "", page.locator(".study-screen").get_attribute("id")))


def answer_and_go_on(page, served):
    """Checks get their right answer, and all else the first option."""
    position, design = position_of(page), served.study.design
    right = {item.text: item.answer for stage in design.stages for item in getattr(stage, "items", ())}
    page.evaluate(
        """right => {
          for (const item of document.querySelectorAll(".study-item")) {
            const answer = Object.entries(right).find(([text]) => item.textContent.includes(text))?.[1];
            const options = [...item.querySelectorAll("input")];
            (options.find((option) => option.value === answer) ?? options[0])?.click();
            for (const field of item.querySelectorAll("textarea")) field.value = "Nothing to add.";
          }
        }""",
        right,
    )
    page.locator("#go-on").click()
    expect(page.locator(f"#screen-{position}")).to_have_count(0)
    page.wait_for_load_state()


def walk_through(page, served, in_room, until="#ended"):
    """`in_room(page)` does the task on a screen that has a room and no questions."""
    while True:
        page.locator(".study-screen, #ended").wait_for()
        if page.locator(f"{until}, #ended").count():
            return
        if not page.locator(".study-screen.study-page, .study-item").count():
            in_room(page)
        answer_and_go_on(page, served)


def overhear(page):
    """A list that fills with every address, reply and update that the page gets from the study."""
    received = []
    page.expose_function("overheard", received.append)
    page.add_init_script(
        """const listen = EventSource.prototype.addEventListener;
        EventSource.prototype.addEventListener = function (name, handle) {
          listen.call(this, name, (event) => overheard(String(event.data)));
          listen.call(this, name, handle);
        };"""
    )

    def pass_on(route):
        response = route.fetch(max_redirects=0)
        received.append(f"{route.request.url} {response.headers} {response.body().decode(errors='replace')}")
        route.fulfill(response=response)

    page.route(re.compile(r"/study/(?!live)"), pass_on)
    return received
