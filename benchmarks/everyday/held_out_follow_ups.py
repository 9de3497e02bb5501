"""Twenty model-written pairs of messages. Don't read them while changing Ropeteam."""

from benchmarks.everyday import records as r
from benchmarks.everyday.cases import Turn, Words, follow_up
from benchmarks.everyday.days import day, weekday

CASES = {
    "shopping": [
        follow_up(
            "change",
            Turn("change the apples to 10", r.quantity(r.APPLES, 10)),
            Turn("hm that's too many, 7", r.quantity(r.APPLES, 7)),
        ),
        follow_up(
            "same",
            Turn("Coche le lait, je l'ai acheté", *r.bought(r.MILK)),
            Turn("pareil pour le cheddar", *r.bought(r.CHEDDAR)),
            "fr",
        ),
        follow_up(
            "same",
            Turn("add 6 oranges", r.add_item("orange", 6)),
            Turn("and the same number of pears", r.add_item("pear", 6)),
        ),
        follow_up(
            "question",
            Turn("mark the coffee beans as bought", *r.bought(r.COFFEE)),
            Turn("what did they cost?", answer=Words("8.5")),
        ),
    ],
    "home": [
        follow_up(
            "change",
            Turn("unlock the patio door", *r.lock(r.PATIO, locked=False)),
            Turn("never mind, undo that", *r.lock(r.PATIO)),
        ),
        follow_up(
            "next step",
            Turn("turn on the bedroom light", *r.switch(r.BEDROOM, on=True)),
            Turn("dim it to 15%", *r.dim(r.BEDROOM, to=15)),
        ),
        follow_up(
            "thanks",
            Turn("Spegni la luce del corridoio", *r.switch(r.HALLWAY, on=False)),
            Turn("perfetto, grazie mille"),
            "it",
        ),
        follow_up(
            "question",
            Turn("heating to 17 please", r.heat(17)),
            Turn("sorry, what did you set it to?", answer=Words("17")),
        ),
    ],
    "calendar": [
        follow_up(
            "same",
            Turn("text Priya that the party starts at 9", r.message(r.PRIYA, "party", "9|nine")),
            Turn("send Tom the same", r.message(r.TOM, "party", "9|nine")),
        ),
        follow_up(
            "next step",
            Turn("Cancel my piano lesson", *r.cancel(r.PIANO)),
            Turn("can you let Sam know", r.message(r.SAM, "piano|lesson")),
        ),
        follow_up(
            "change",
            Turn(f"move the haircut to {weekday(3)}, same time", r.move(r.HAIRCUT, day(3))),
            Turn(f"oops I meant {weekday(5)}", r.move(r.HAIRCUT, day(5))),
        ),
        follow_up(
            "thanks",
            Turn("Message Grace that the plumber is coming at noon", r.message(r.GRACE, "plumber")),
            Turn("cheers, that's all for now"),
        ),
    ],
    "helpdesk": [
        follow_up(
            "change",
            Turn("assign the typo ticket to Dana", *r.assign(r.TYPO, to=r.DANA)),
            Turn("no wait, give it to Omar instead", *r.assign(r.TYPO, to=r.OMAR)),
        ),
        follow_up(
            "next step",
            Turn(
                "Kommentiere beim Login-Ticket: Passwort wurde zurückgesetzt", r.comment(r.LOGIN, "passwor")
            ),
            Turn("und jetzt schließ es", *r.status(r.LOGIN, to="closed")),
            "de",
        ),
        follow_up(
            "same",
            Turn("set the CSV export ticket to high", *r.priority(r.EXPORT, to="high")),
            Turn("do that for the invoice one as well", *r.priority(r.VAT, to="high")),
        ),
        follow_up(
            "question",
            Turn("Set the dark mode ticket to normal priority", *r.priority(r.DARK_MODE, to="normal")),
            Turn("who's it assigned to?", answer=Words("Lucy")),
        ),
    ],
    "expenses": [
        follow_up(
            "change",
            Turn("change the taxi to 32", r.amount(r.TAXI, 32)),
            Turn("scratch that, it was 28.50", r.amount(r.TAXI, 28.5)),
        ),
        follow_up(
            "next step",
            Turn("Muda a categoria da licença do Figma para software", r.category(r.FIGMA, "software")),
            Turn("agora submete essa despesa", *r.submit(r.FIGMA)),
            "pt",
        ),
        follow_up(
            "same",
            Turn("add a 6.40 tram ticket for today under transport", r.expense("tram", 6.4, "transport")),
            Turn("same again for yesterday", r.expense("tram", 6.4, "transport", day(-1))),
        ),
        follow_up(
            "question",
            Turn("submit the client lunch", *r.submit(r.CLIENT_LUNCH)),
            Turn("so how much am I getting back for that?", answer=Words("64.5")),
        ),
    ],
}
