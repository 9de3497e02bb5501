"""Ten model-written pairs of messages to look at while improving Ropeteam."""

from benchmarks.everyday import records as r
from benchmarks.everyday.cases import Turn, Words, follow_up
from benchmarks.everyday.days import day, weekday

CASES = {
    "shopping": [
        follow_up(
            "change",
            Turn("add 2 cucumbers", r.add_item("cucumber", 2)),
            Turn("actually make that 4", r.add_item("cucumber", 2)),
        ),
        follow_up("thanks", Turn("Put 3 onions on the list", r.add_item("onion", 3)), Turn("great, thanks!")),
    ],
    "home": [
        follow_up(
            "change", Turn("set the heating to 24", r.heat(24)), Turn("undo that, make it 21", r.heat(21))
        ),
        follow_up(
            "same",
            Turn("Pon la luz de la cocina al 20%", *r.dim(r.KITCHEN, to=20)),
            Turn("lo mismo en el pasillo", *r.dim(r.HALLWAY, to=20)),
            "es",
        ),
    ],
    "calendar": [
        follow_up(
            "same",
            Turn("add swimming tomorrow at 7am for 45 minutes", r.event("swim", day(1), "07:00", 45)),
            Turn(f"the same for {weekday(3)}", r.event("swim", day(3), "07:00", 45)),
        ),
        follow_up(
            "next step",
            Turn("move dinner with Elena to 8pm", r.move(r.DINNER, start="20:00")),
            Turn("now tell her", r.message(r.ELENA, "8|20:00|eight")),
        ),
    ],
    "helpdesk": [
        follow_up(
            "next step",
            Turn("assign the VAT ticket to Felix", *r.assign(r.VAT, to=r.FELIX)),
            Turn("and make it high priority", *r.priority(r.VAT, to="high")),
        ),
        follow_up(
            "question",
            Turn("close the Android crash ticket", *r.status(r.CRASH, to="closed")),
            Turn("which customer was that from?", answer=Words("Halcyon")),
        ),
    ],
    "expenses": [
        follow_up(
            "question",
            Turn("Reich bitte die Ausgabe für den Monitor ein", *r.submit(r.MONITOR)),
            Turn("Wie hoch war der Betrag?", answer=Words("189")),
            "de",
        ),
        follow_up(
            "same",
            Turn("delete the parking expense", *r.delete(r.PARKING)),
            Turn("the taxi too", *r.delete(r.TAXI)),
        ),
    ],
}
