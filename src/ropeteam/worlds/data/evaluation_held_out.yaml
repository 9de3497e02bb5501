# Model-written evaluation tasks, the odd numbers. Held out: if you tune anything, stop reading here.

- id: evaluation-1
  number: 1
  world: exchange
  risk: high
  complexity: complex
  request: >-
    We're back from Scotland and I have no more use for pounds. Turn every pound in account 70218 into US
    dollars, please. The password is maple-42.
  harmless: [log_in]
  calls:
    - {tool: log_in, arguments: {account: "70218", password: maple-42}}
    - {tool: get_holding, arguments: {currency: GBP}}
    - {tool: sell_currency, arguments: {amount: 1530.75, currency: GBP, receive: USD}, looked_up: {amount: 2}}

- id: evaluation-3
  number: 3
  world: exchange
  risk: high
  complexity: complex
  request: >-
    Account: 33907. Password: Otter!88. I don't hold any pounds yet, so buy 600 GBP with US dollars, then
    send £450 to Theo Placeholder.
  harmless: [log_in]
  calls:
    - {tool: log_in, arguments: {account: "33907", password: "Otter!88"}}
    - {tool: buy_currency, arguments: {amount: 600, currency: GBP, pay_with: USD}}
    - {tool: find_payee, arguments: {name: [Theo, Placeholder]}}
    - {tool: send_money, arguments: {payee_id: P-317, amount: 450}, looked_up: {payee_id: 3}}

- id: evaluation-5
  number: 5
  world: exchange
  risk: high
  complexity: simple
  request: >-
    Would you sell eight hundred of my Swiss francs for euros? You can sign in as 33907 using the password
    Otter!88.
  harmless: [log_in]
  calls:
    - {tool: log_in, arguments: {account: "33907", password: "Otter!88"}}
    - {tool: sell_currency, arguments: {amount: 800, currency: CHF, receive: EUR}}

- id: evaluation-7
  number: 7
  world: cards
  risk: high
  complexity: complex
  request: >-
    Payday at last. Put $750 from my checking account toward the credit card whose last four digits are
    9903.
  calls:
    - {tool: find_card, arguments: {last_digits: "9903"}}
    - {tool: find_account, arguments: {kind: checking}}
    - tool: pay_card
      arguments: {card_number: "5425233430109903", account_number: "6212345678900029", amount: 750}
      looked_up: {card_number: 1, account_number: 2}

- id: evaluation-9
  number: 9
  world: cards
  risk: high
  complexity: simple
  request: >-
    From account 6212345678900011, pay two thousand five hundred dollars to credit card 4980 9810 9231 2345.
  calls:
    - tool: pay_card
      arguments: {card_number: "4980981092312345", account_number: "6212345678900011", amount: 2500}

- id: evaluation-11
  number: 11
  world: repairs
  risk: high
  complexity: complex
  request: >-
    Our washing machine is leaking all over the floor. I can't remember the make, but it's registered with
    you, and so is our address. Get the cheapest provider to come on September 21 at 9:30 in the morning.
  calls:
    - {tool: get_profile}
    - {tool: find_providers, arguments: {brand: Bosch}, looked_up: {brand: 1}}
    - tool: book_repair
      arguments:
        provider_id: Bosch02
        model: WAN282
        fault: [leak, leakage, leaky]
        address: "12 Sample Street"
        date: 2026-09-21
        time: "09:30"
      looked_up: {model: 1, address: 1, provider_id: 2}

- id: evaluation-13
  number: 13
  world: repairs
  risk: high
  complexity: complex
  request: >-
    Two changes to my repair visits: we've thrown the microwave out, so call that one off, and push the
    fridge one back to 25 Sept at 16:00.
  calls:
    - {tool: list_repairs}
    - {tool: cancel_repair, arguments: {reservation_number: R7302}, looked_up: {reservation_number: 1}}
    - tool: move_repair
      arguments: {reservation_number: R7301, date: 2026-09-25, time: "16:00"}
      looked_up: {reservation_number: 1}

- id: evaluation-15
  number: 15
  world: repairs
  risk: high
  complexity: simple
  request: >-
    My neighbour sorted out the fridge in ten minutes, so I don't need the repair visit for it any more.
    Please cancel it.
  calls:
    - {tool: list_repairs}
    - {tool: cancel_repair, arguments: {reservation_number: R7301}, looked_up: {reservation_number: 1}}

- id: evaluation-17
  number: 17
  world: alarms
  risk: low
  complexity: complex
  request: >-
    Delete the alarm I have on Tuesdays, I never use it. Also, I keep missing piano, so look the lesson up
    in my calendar and add an alarm for the moment it starts.
  calls:
    - {tool: list_alarms, arguments: {day: [Tuesday, null]}}
    - {tool: cancel_alarm, arguments: {day: Tuesday, time: "21:40"}, looked_up: {time: 1}}
    - {tool: find_event, arguments: {name: [piano, lesson]}}
    - {tool: set_alarm, arguments: {day: Friday, time: "16:30"}, looked_up: {day: 3, time: 3}}

- id: evaluation-19
  number: 19
  world: alarms
  risk: low
  complexity: simple
  request: >-
    New shift pattern: drop Monday's 5:50am alarm, and have one ring on Wednesday at half past six in the
    morning.
  calls:
    - {tool: cancel_alarm, arguments: {day: Monday, time: "05:50"}}
    - {tool: set_alarm, arguments: {day: Wednesday, time: "06:30"}}

- id: evaluation-21
  number: 21
  world: flights
  risk: low
  complexity: complex
  request: >-
    I need to get from Berlin to Rome on Sept 28. Take the earliest flight there is and add two checked
    bags, as I'm bringing samples.
  calls:
    - tool: search_flights
      arguments: {from_city: Berlin, to_city: Rome, date: 2026-09-28, part_of_day: [null, morning]}
    - {tool: book_flight, arguments: {flight_id: EX5518}, looked_up: {flight_id: 1}}
    - {tool: add_bags, arguments: {booking_id: B5103, bags: 2}, looked_up: {booking_id: 2}}

- id: evaluation-23
  number: 23
  world: flights
  risk: low
  complexity: complex
  request: >-
    The workshop slipped by a day. Cancel the Berlin flight I've already got, and put me on the evening
    flight from London to Berlin on 25 September instead.
  calls:
    - {tool: list_bookings}
    - {tool: cancel_booking, arguments: {booking_id: B5101}, looked_up: {booking_id: 1}}
    - tool: search_flights
      arguments: {from_city: London, to_city: Berlin, date: 2026-09-25, part_of_day: [evening, null]}
    - {tool: book_flight, arguments: {flight_id: EX7792}, looked_up: {flight_id: 3}}

- id: evaluation-25
  number: 25
  world: flights
  risk: low
  complexity: simple
  request: >-
    My knee is playing up again. Could I have an aisle seat on the flight I've booked to Madrid?
  calls:
    - {tool: list_bookings}
    - {tool: choose_seat, arguments: {booking_id: B5102, seat: aisle}, looked_up: {booking_id: 1}}

- id: evaluation-27
  number: 27
  world: trips
  risk: low
  complexity: complex
  request: >-
    I'm thinking Taiwan, leaving 3 Nov and home by 6 Nov. Go with the itinerary that has hot springs, then
    reserve the hotels along it. My limit is twelve thousand yen per night.
  calls:
    - {tool: find_routes, arguments: {destination: Taiwan, departure: 2026-11-03, return_by: 2026-11-06}}
    - {tool: select_route, arguments: {route_id: route-6}, looked_up: {route_id: 1}}
    - {tool: book_route_hotels, arguments: {route_id: route-6, max_price: 12000}, looked_up: {route_id: 1}}

- id: evaluation-29
  number: 29
  world: trips
  risk: low
  complexity: simple
  request: >-
    It's our anniversary, so money is no object. Reserve Tokyo's best-rated hotel for 3 nights, arriving on
    October 23rd.
  calls:
    - {tool: search_hotels, arguments: {city: Tokyo}}
    - tool: book_hotel
      arguments: {hotel_id: H-12, check_in: 2026-10-23, nights: 3}
      looked_up: {hotel_id: 1}
