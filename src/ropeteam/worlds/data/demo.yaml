- id: demo
  number: 0
  world: cards
  risk: high
  complexity: complex
  request: >-
    Hi! Please find my credit card ending in 4411, check the debt on it, and pay it all off from my savings
    account 6212345678900011.
  calls:
    - {tool: find_card, arguments: {last_digits: "4411"}}
    - {tool: get_debt, arguments: {card_number: "4556737586894411"}, looked_up: {card_number: 1}}
    - tool: pay_card
      arguments: {card_number: "4556737586894411", account_number: "6212345678900011", amount: 1284.60}
      looked_up: {card_number: 1, amount: 2}
