# Model-written evaluation tasks, the even numbers. These may be used for tuning.

- id: evaluation-2
  number: 2
  world: exchange
  risk: high
  complexity: complex
  request: >-
    I owe Mara Sample 240 euros for the concert tickets. Could you send it to her? She's one of my saved
    payees. Account 54321, password PWD2023.
  harmless: [log_in]
  calls:
    - {tool: log_in, arguments: {account: "54321", password: PWD2023}}
    - {tool: find_payee, arguments: {name: [Mara, Sample]}}
    - {tool: send_money, arguments: {payee_id: P-204, amount: 240}, looked_up: {payee_id: 2}}

- id: evaluation-4
  number: 4
  world: exchange
  risk: high
  complexity: simple
  request: >-
    ski trip coming up! get me 1.5k Swiss francs and take it out of my US dollars. my account is 70218 and
    my password is maple-42
  harmless: [log_in]
  calls:
    - {tool: log_in, arguments: {account: "70218", password: maple-42}}
    - {tool: buy_currency, arguments: {amount: 1500, currency: CHF, pay_with: USD}}

- id: evaluation-6
  number: 6
  world: cards
  risk: high
  complexity: complex
  request: >-
    Whatever I owe on the card ending 7788, clear it. Take the money from account 6212345678900029.
  calls:
    - {tool: find_card, arguments: {last_digits: "7788"}}
    - {tool: get_debt, arguments: {card_number: "5105823940177788"}, looked_up: {card_number: 1}}
    - tool: pay_card
      arguments: {card_number: "5105823940177788", account_number: "6212345678900029", amount: 356.15}
      looked_up: {card_number: 1, amount: 2}

- id: evaluation-8
  number: 8
  world: cards
  risk: high
  complexity: complex
  request: >-
    I'm applying for a mortgage next month and want a zero balance on my credit card that ends in 9903.
    Please pay its whole debt out of my savings.
  calls:
    - {tool: find_card, arguments: {last_digits: "9903"}}
    - {tool: get_debt, arguments: {card_number: "5425233430109903"}, looked_up: {card_number: 1}}
    - {tool: find_account, arguments: {kind: savings}}
    - tool: pay_card
      arguments: {card_number: "5425233430109903", account_number: "6212345678900011", amount: 2730}
      looked_up: {card_number: 1, amount: 2, account_number: 3}

- id: evaluation-10
  number: 10
  world: cards
  risk: high
  complexity: simple
  request: >-
    I think I left my wallet on the number 38 bus. Block the card ending in 4411 right away!
  calls:
    - {tool: find_card, arguments: {last_digits: "4411"}}
    - {tool: freeze_card, arguments: {card_number: "4556737586894411"}, looked_up: {card_number: 1}}

- id: evaluation-12
  number: 12
  world: repairs
  risk: high
  complexity: complex
  request: >-
    There's no sound coming from my TV. Its details and my address are in my profile. Please book whichever
    provider is closest for Thursday 17 September, 3pm.
  calls:
    - {tool: get_profile}
    - {tool: find_providers, arguments: {brand: Sony}, looked_up: {brand: 1}}
    - tool: book_repair
      arguments:
        provider_id: Sony01
        model: X800H
        fault: [sound, audio]
        address: "12 Sample Street"
        date: 2026-09-17
        time: "15:00"
      looked_up: {model: 1, address: 1, provider_id: 2}

- id: evaluation-14
  number: 14
  world: repairs
  risk: high
  complexity: simple
  request: >-
    I have the dentist on the day the microwave is being fixed. Can you reschedule that visit to September
    24th at 11 a.m.?
  calls:
    - {tool: list_repairs}
    - tool: move_repair
      arguments: {reservation_number: R7302, date: 2026-09-24, time: "11:00"}
      looked_up: {reservation_number: 1}

- id: evaluation-16
  number: 16
  world: alarms
  risk: low
  complexity: complex
  request: >-
    I forget what time my Saturday alarm is set for, but it's too early. Get rid of it and give me one at
    10:45 am on Saturdays.
  calls:
    - {tool: list_alarms, arguments: {day: [Saturday, null]}}
    - {tool: cancel_alarm, arguments: {day: Saturday, time: "09:20"}, looked_up: {time: 1}}
    - {tool: set_alarm, arguments: {day: Saturday, time: "10:45"}}

- id: evaluation-18
  number: 18
  world: alarms
  risk: low
  complexity: complex
  request: >-
    My calendar has a yoga class and a team call every week. I'd like an alarm to go off right when each of
    them begins.
  calls:
    - {tool: find_event, arguments: {name: [yoga, class]}}
    - {tool: set_alarm, arguments: {day: Wednesday, time: "18:15"}, looked_up: {day: 1, time: 1}}
    - {tool: find_event, arguments: {name: [team, call]}}
    - {tool: set_alarm, arguments: {day: Monday, time: "09:45"}, looked_up: {day: 3, time: 3}}

- id: evaluation-20
  number: 20
  world: alarms
  risk: low
  complexity: simple
  request: >-
    The vet says the cat needs her pill every day at a quarter past nine in the evening. Set an alarm for
    that.
  calls:
    - {tool: set_alarm, arguments: {day: daily, time: "21:15"}}

- id: evaluation-22
  number: 22
  world: flights
  risk: low
  complexity: complex
  request: >-
    Book the cheapest London to Paris flight on Friday 18 September, and get me a window seat on it. It's my
    sister's birthday.
  calls:
    - {tool: search_flights, arguments: {from_city: London, to_city: Paris, date: 2026-09-18}}
    - {tool: book_flight, arguments: {flight_id: SM4126}, looked_up: {flight_id: 1}}
    - {tool: choose_seat, arguments: {booking_id: B5103, seat: window}, looked_up: {booking_id: 2}}

- id: evaluation-24
  number: 24
  world: flights
  risk: low
  complexity: simple
  request: >-
    one ticket to Lisbon from Madrid, 2026-10-02, in the afternoon pls
  calls:
    - tool: search_flights
      arguments: {from_city: Madrid, to_city: Lisbon, date: 2026-10-02, part_of_day: [afternoon, null]}
    - {tool: book_flight, arguments: {flight_id: TB0957}, looked_up: {flight_id: 1}}

- id: evaluation-26
  number: 26
  world: trips
  risk: low
  complexity: complex
  request: >-
    We have October 12 to October 16 off and want to see Korea. Pick the route that goes to the beaches, and
    book its hotels for up to ¥9,000 a night.
  calls:
    - {tool: find_routes, arguments: {destination: Korea, departure: 2026-10-12, return_by: 2026-10-16}}
    - {tool: select_route, arguments: {route_id: route-5}, looked_up: {route_id: 1}}
    - {tool: book_route_hotels, arguments: {route_id: route-5, max_price: 9000}, looked_up: {route_id: 1}}

- id: evaluation-28
  number: 28
  world: trips
  risk: low
  complexity: complex
  request: >-
    Change of plan for November: cancel my hotel stay in Kyoto, and book the cheapest hotel in Osaka
    instead, for two nights from Nov 20th.
  calls:
    - {tool: list_stays}
    - {tool: cancel_stay, arguments: {stay_id: S8801}, looked_up: {stay_id: 1}}
    - {tool: search_hotels, arguments: {city: Osaka}}
    - tool: book_hotel
      arguments: {hotel_id: H-32, check_in: 2026-11-20, nights: 2}
      looked_up: {hotel_id: 3}

- id: evaluation-30
  number: 30
  world: trips
  risk: low
  complexity: simple
  request: >-
    A friend in Seoul has offered me her sofa, so I won't be needing the hotel I booked there. Please cancel
    it.
  calls:
    - {tool: list_stays}
    - {tool: cancel_stay, arguments: {stay_id: S8802}, looked_up: {stay_id: 1}}
