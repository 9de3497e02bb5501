"""Fifty model-written requests to look at while improving Ropeteam."""

from benchmarks.everyday import records as r
from benchmarks.everyday.cases import Words, request
from benchmarks.everyday.days import day, weekday

CASES = {
    "shopping": [
        request("plain", "add 3 lemons to the list", r.add_item("lemon", 3)),
        request("plain", "Quita el café de la lista, por favor", *r.remove(r.COFFEE), language="es"),
        request("two things", "got the milk and the bananas, tick them off", *r.bought(r.MILK, r.BANANAS)),
        request("implied", "ugh we're out of toothpaste again", r.add_item("toothpaste"), free="quantity"),
        request(
            "every", "can you remove everything thats already been bought", *r.remove(r.SPINACH, r.BREAD)
        ),
        request(
            "condition", "If we have fewer than 4 eggs at home, put 12 on the list", r.add_item("egg", 12)
        ),
        request(
            "arithmetic",
            "Verdopple bitte die Anzahl der Äpfel auf der Liste",
            r.quantity(r.APPLES, 8),
            language="de",
        ),
        request("correction", "add 2 avocados, no wait make it 5", r.add_item("avocado", 5)),
        request("question", "how many bananas are we supposed to get?", answer=Words("6|six")),
        request(
            "superlative",
            "money's tight this week, take the most expensive thing off the list",
            *r.remove(r.COFFEE),
        ),
    ],
    "home": [
        request("plain", "turn off the kitchen light", *r.switch(r.KITCHEN, on=False)),
        request("plain", "Mets le chauffage à 22 degrés", r.heat(22), language="fr"),
        request("implied", "I think I forgot to lock the garage, can you sort it", *r.lock(r.GARAGE)),
        request(
            "all but",
            "all lights off except the hallway pls",
            *r.switch(r.KITCHEN, r.LIVING_ROOM, r.OFFICE, on=False),
        ),
        request(
            "condition",
            "Se está chovendo, acende a luz da varanda",
            *r.switch(r.PORCH, on=True),
            language="pt",
        ),
        request("unmet condition", "if it's below freezing outside set the heating to 23"),
        request("arithmetic", "turn the thermostat down 2 degrees", r.heat(18)),
        request(
            "two things",
            "dim the living room to 25% and lock the back door",
            *r.dim(r.LIVING_ROOM, to=25),
            *r.lock(r.BACK_DOOR),
        ),
        request(
            "comparison",
            "Any light that's brighter than 75%, bring it down to 50",
            *r.dim(r.KITCHEN, r.HALLWAY, to=50),
        ),
        request("no tool", "start the dishwasher"),
    ],
    "calendar": [
        request("plain", "text Tom that his parcel is at my place", r.message(r.TOM, "parcel|package")),
        request("plain", "Cancella la lezione di pianoforte", *r.cancel(r.PIANO), language="it"),
        request(
            "date",
            f"put football in my calendar for {weekday(5)} at 6pm, 90 mins",
            r.event("football", day(5), "18:00", 90),
        ),
        request(
            "date",
            "Pasa la cita del dentista a pasado mañana a las 14:00",
            r.move(r.DENTIST, day(2), "14:00"),
            language="es",
        ),
        request(
            "two things",
            "Cancel lunch with Priya and let her know I'm sick",
            *r.cancel(r.LUNCH),
            r.message(r.PRIYA, "sick|unwell|not feeling| ill"),
        ),
        request("correction", "move my haircut to 11, sorry I mean 11:30", r.move(r.HAIRCUT, start="11:30")),
        request("every", "clear my calender for tomorrow", *r.cancel(r.DENTIST, r.LUNCH, r.REVIEW)),
        request("unmet condition", "If I have anything before 9am tomorrow, cancel it"),
        request(
            "implied", "my landlord needs to know that the rent went out today", r.message(r.GRACE, "rent")
        ),
        request(
            "question", "what time is dinner with Elena again?", answer=Words("19:00|7 pm|7pm|7:00|7 p.m")
        ),
    ],
    "helpdesk": [
        request("plain", "Close the ticket about the typo", *r.status(r.TYPO, to="closed")),
        request(
            "plain",
            "Weise das Ticket mit der falschen Mehrwertsteuer bitte Felix zu",
            *r.assign(r.VAT, to=r.FELIX),
            language="de",
        ),
        request(
            "superlative", "bump the oldest open ticket to high priority", *r.priority(r.DARK_MODE, to="high")
        ),
        request("every", "give all the unassigned tickets to Dana", *r.assign(r.VAT, r.TYPO, to=r.DANA)),
        request(
            "all but",
            "close all of Omar's tickets apart from the urgent one",
            *r.status(r.EXPORT, to="closed"),
        ),
        request(
            "condition",
            "is Lucy away? if so hand her ticket over to Felix",
            *r.assign(r.DARK_MODE, to=r.FELIX),
        ),
        request(
            "comparison",
            "open tickets older than 14 days should all be set to urgent",
            *r.priority(r.EXPORT, r.DARK_MODE, to="urgent"),
        ),
        request(
            "two things",
            "Ajoute le commentaire « corrigé en 4.2 » au ticket Android et ferme-le",
            r.comment(r.CRASH, "4.2"),
            *r.status(r.CRASH, to="closed"),
            language="fr",
        ),
        request(
            "correction",
            "new ticket for Kestrel: search returns no results. low prio. hmm actually high",
            r.ticket("search", "Kestrel", "high"),
        ),
        request("no tool", "refund Bluebird for last month"),
    ],
    "expenses": [
        request("plain", "log 14.50 for a sandwich, meals", r.expense("sandwich", 14.5, "meals")),
        request("plain", "Apaga a despesa do estacionamento", *r.delete(r.PARKING), language="pt"),
        request(
            "date",
            "took the bus to the client yesterday, 3.20, please add it",
            r.expense("bus", 3.2, "transport", day(-1)),
        ),
        request("arithmetic", "forgot the tip on the taxi, add 4 to that expense", r.amount(r.TAXI, 27)),
        request("superlative", "submit my biggest expense", *r.submit(r.MONITOR)),
        request(
            "comparison",
            "Invia tutte le spese in bozza sotto i 20 euro",
            *r.submit(r.PAPER, r.PARKING),
            language="it",
        ),
        request(
            "all but",
            "submit all my drafts except the ones without a reciept",
            *r.submit(r.CLIENT_LUNCH, r.PAPER, r.FIGMA, r.MONITOR),
        ),
        request("unmet condition", "Submit the taxi, but only if it has a receipt"),
        request("question", "how much is left in my meals budget?", answer=Words("83.5")),
        request(
            "implied", "Figma is under other but it's obviously software", r.category(r.FIGMA, "software")
        ),
    ],
}
