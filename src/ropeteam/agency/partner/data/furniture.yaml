subject: Design a reading chair for a small, bright living room with a wooden floor
topics:
  - name: style
    options: [mid-century modern, Scandinavian, industrial]
  - name: frame
    options: [solid oak, walnut, black steel]
  - name: upholstery
    options: [wool, linen, leather]
  - name: colour
    options: [forest green, mustard yellow, warm grey]
  - name: legs
    options: [tapered legs, a swivel base, rockers]
