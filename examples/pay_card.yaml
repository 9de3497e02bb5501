request: Pay off my card ending in 4411 from savings account 6212345678900011
steps:
  - id: card
    text: Find the card
    tool: find_card
    arguments: {last_digits: "4411"}
  - id: debt
    text: Look up its debt
    tool: get_debt
    arguments: {card_number: "{{card.card_number}}"}
  - id: pay
    text: Pay it off from savings
    tool: pay_card
    arguments:
      card_number: "{{card.card_number}}"
      account_number: "6212345678900011"
      amount: "{{debt.debt}}"
