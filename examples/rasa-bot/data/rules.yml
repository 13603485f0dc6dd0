version: "3.1"
rules:
  - rule: greet
    steps: [{intent: greet}, {action: utter_greet}]
  - rule: weather
    steps: [{intent: ask_weather}, {action: utter_weather}]
  - rule: track an order
    steps: [{intent: track_order}, {action: utter_track_order}]
  - rule: shipping
    steps: [{intent: ask_shipping}, {action: utter_shipping}]
  - rule: open the form
    steps: [{intent: cancel_order}, {action: cancel_form}, {active_loop: cancel_form}]
  - rule: submit the form
    condition: [{active_loop: cancel_form}]
    steps:
      - action: cancel_form
      - active_loop: null
      - slot_was_set: [{requested_slot: null}]
      - action: utter_cancelled
