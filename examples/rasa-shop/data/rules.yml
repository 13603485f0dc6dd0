version: "3.1"
rules:
  - rule: greet
    steps: [{intent: greet}, {action: utter_greet}]
  - rule: thank
    steps: [{intent: thank}, {action: utter_welcome}]
  - rule: ask price
    steps: [{intent: ask_price}, {action: utter_price}]
  - rule: ask warranty
    steps: [{intent: ask_warranty}, {action: utter_warranty}]
  - rule: ask installments
    steps: [{intent: ask_installments}, {action: utter_installments}]
  - rule: ask hours
    steps: [{intent: ask_hours}, {action: utter_hours}]
  - rule: ask promotions
    steps: [{intent: ask_promotions}, {action: utter_promotions}]
  - rule: track order
    steps: [{intent: track_order}, {action: utter_tracking}]
  - rule: unsubscribe
    steps: [{intent: unsubscribe}, {action: utter_unsubscribed}]
  - rule: nlu fallback
    steps: [{intent: nlu_fallback}, {action: utter_default}]
  - rule: open order_form
    steps: [{intent: order}, {action: order_form}, {active_loop: order_form}]
  - rule: submit order_form
    condition: [{active_loop: order_form}]
    steps:
      - action: order_form
      - active_loop: null
      - slot_was_set: [{requested_slot: null}]
      - action: utter_ordered
  - rule: leave order_form
    condition: [{active_loop: order_form}]
    steps: [{intent: stop}, {action: action_deactivate_loop}, {active_loop: null}, {action: utter_stopped}]
  - rule: open cancel_form
    steps: [{intent: cancel_order}, {action: cancel_form}, {active_loop: cancel_form}]
  - rule: submit cancel_form
    condition: [{active_loop: cancel_form}]
    steps:
      - action: cancel_form
      - active_loop: null
      - slot_was_set: [{requested_slot: null}]
      - action: utter_cancelled
  - rule: leave cancel_form
    condition: [{active_loop: cancel_form}]
    steps: [{intent: stop}, {action: action_deactivate_loop}, {active_loop: null}, {action: utter_stopped}]
