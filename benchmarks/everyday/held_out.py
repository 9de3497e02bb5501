"""Fifty model-written requests, in the same mix as `tuning`. Don't read them while changing Ropeteam."""

from benchmarks.everyday import records as r
from benchmarks.everyday.cases import Words, request
from benchmarks.everyday.days import day, weekday

CASES = {
    "shopping": [
        request(
            "plain",
            "Ajoute 2 courgettes à la liste de courses",
            r.add_item("courgette|zucchini", 2),
            language="fr",
        ),
        request("plain", "just bought the dish soap, check it off", *r.bought(r.SOAP)),
        request(
            "two things",
            "Metti nella lista 4 yogurt e 2 mozzarelle",
            r.add_item("yog", 4),
            r.add_item("mozzarell", 2),
            language="it",
        ),
        request(
            "implied", "turns out we don't need cheddar, theres loads in the fridge", *r.remove(r.CHEDDAR)
        ),
        request(
            "every",
            "whatever we've run out of in the pantry, add one of each to the list",
            r.add_item("olive oil"),
            r.add_item("flour"),
        ),
        request("condition", "add a jar of honey unless it's on there already", r.add_item("honey")),
        request("arithmetic", "we only need half as many bananas", r.quantity(r.BANANAS, 3)),
        request("correction", "change the milk to 3. actually no, 4", r.quantity(r.MILK, 4)),
        request("question", "How many tins of tomatos do we have at home?", answer=Words("5|five")),
        request(
            "superlative",
            "find what we have the least of at home out of rice, pasta and eggs and put 2 of it on the list",
            r.add_item("pasta", 2),
        ),
    ],
    "home": [
        request(
            "plain", "Mach bitte das Licht im Schlafzimmer an", *r.switch(r.BEDROOM, on=True), language="de"
        ),
        request("plain", "office light to 90 percent", *r.dim(r.OFFICE, to=90)),
        request(
            "implied",
            "nobody's in the living room and the light is still on in there, deal with it pls",
            *r.switch(r.LIVING_ROOM, on=False),
        ),
        request(
            "all but", "Lock every door but the garage, I'm still working in there", *r.lock(r.BACK_DOOR)
        ),
        request("condition", "if its under 19 inside, put the heating on 22", r.heat(22)),
        request(
            "unmet condition",
            "Si la puerta principal no está cerrada con llave, enciende la luz del porche",
            language="es",
        ),
        request("arithmetic", "bit chilly, can you put the heating up by 1.5", r.heat(21.5)),
        request(
            "two things",
            "unlock the front door and put the porch light on, I'm nearly home",
            *r.lock(r.FRONT_DOOR, locked=False),
            *r.switch(r.PORCH, on=True),
        ),
        request(
            "comparison",
            "switch off any lights that are on at less than 70%",
            *r.switch(r.LIVING_ROOM, r.OFFICE, on=False),
        ),
        request("no tool", "can you close the blinds in the bedroom"),
    ],
    "calendar": [
        request(
            "plain",
            "Manda uma mensagem para a Elena a dizer que chego 15 minutos atrasado",
            r.message(r.ELENA, "15|quinze|fifteen"),
            language="pt",
        ),
        request("plain", "cancel my haircut", *r.cancel(r.HAIRCUT)),
        request(
            "date",
            f"Trag mir für {weekday(3, 'de')} um 8 Uhr Physiotherapie ein, 30 Minuten",
            r.event("physio", day(3), "08:00", 30),
            language="de",
        ),
        request(
            "date",
            "add a vet appointment a week from today at 2:15pm",
            r.event("vet", day(7), "14:15"),
            free="minutes",
        ),
        request(
            "two things",
            "move the budget review to 5pm and text Marcus the new time",
            r.move(r.REVIEW, start="17:00"),
            r.message(r.MARCUS, "5|17:00|five"),
        ),
        request(
            "correction",
            "message Priya, no sorry Tom, that the spare key is under the mat",
            r.message(r.TOM, "key", "mat"),
        ),
        request(
            "every", f"I'm away on {weekday(4)}, cancel everthing that day", *r.cancel(r.PIANO, r.BOOK_CLUB)
        ),
        request(
            "unmet condition", "if I'm free tomorrow at 12:30 put in a gym session then, otherwise leave it"
        ),
        request(
            "implied",
            "the dentist just rang, they can only do 10:45 now, same day",
            r.move(r.DENTIST, start="10:45"),
        ),
        request("question", "whats my landlord's number", answer=Words("0185")),
    ],
    "helpdesk": [
        request(
            "plain",
            "Vuelve a abrir el ticket del newsletter",
            *r.status(r.NEWSLETTER, to="open"),
            language="es",
        ),
        request(
            "plain",
            "add a note to the CSV export ticket: customer has 2 million rows",
            r.comment(r.EXPORT, "million|2,000,000", "rows"),
        ),
        request("superlative", "Give the newest ticket to Dana", *r.assign(r.CRASH, to=r.DANA)),
        request(
            "every",
            "Metti in priorità alta tutti i ticket di Bluebird",
            *r.priority(r.VAT, r.DARK_MODE, to="high"),
            language="it",
        ),
        request(
            "all but",
            "assign all the low priority tickets to omar except the dark mode one",
            *r.assign(r.TYPO, to=r.OMAR),
        ),
        request(
            "condition",
            "if nobody has picked up the VAT ticket yet, assign it to whoever's in billing",
            *r.assign(r.VAT, to=r.FELIX),
        ),
        request(
            "comparison", "Close any ticket thats more than 30 days old", *r.status(r.DARK_MODE, to="closed")
        ),
        request(
            "two things",
            "make the login ticket urgent and reassign it to Omar",
            *r.priority(r.LOGIN, to="urgent"),
            *r.assign(r.LOGIN, to=r.OMAR),
        ),
        request(
            "correction",
            "open an urgent ticket for Northwind, I mean Halcyon, their webhooks are failing",
            r.ticket("webhook", "Halcyon", "urgent"),
        ),
        request("no tool", "Set up a Zoom call with Northwind for this afternoon"),
    ],
    "expenses": [
        request(
            "plain",
            "Envoie la note de frais du déjeuner client pour remboursement",
            *r.submit(r.CLIENT_LUNCH),
            language="fr",
        ),
        request("plain", "new expense: keyboard, 39.99, office", r.expense("keyboard", 39.99, "office")),
        request(
            "date",
            "Regista um almoço de 18 euros de anteontem",
            r.expense("almoço|lunch", 18, "meals", day(-2)),
            language="pt",
        ),
        request(
            "arithmetic",
            "bought 3 notebooks for the office today at 4.50 each, log them as one expense",
            r.expense("notebook", 13.5, "office"),
        ),
        request(
            "superlative",
            "delete the smallest one of my expenses, not worth the hassle",
            *r.delete(r.PARKING),
        ),
        request("comparison", "pls submit every draft over 50", *r.submit(r.CLIENT_LUNCH, r.MONITOR)),
        request(
            "all but",
            "Submit my office and transport expenses, just not the monitor",
            *r.submit(r.TAXI, r.PAPER, r.PARKING),
        ),
        request(
            "unmet condition", "if there's at least 100 left in the office budget, add a desk lamp for 60"
        ),
        request("question", "how much did I spend on transport in total?", answer=Words("31")),
        request("implied", "I mistyped the printer paper, the receipt says 21.90", r.amount(r.PAPER, 21.9)),
    ],
}
