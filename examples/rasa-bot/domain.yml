version: "3.1"
intents: [greet, ask_weather, track_order, cancel_order, ask_shipping, give_reason]
entities: [city]
slots:
  city:
    type: text
    influence_conversation: false
    mappings:
      - type: from_entity
        entity: city
  reason:
    type: text
    influence_conversation: false
    mappings:
      - type: from_text
        conditions:
          - active_loop: cancel_form
            requested_slot: reason
forms:
  cancel_form:
    required_slots: [reason]
responses:
  utter_greet:
    - text: Chào bạn, mình giúp gì được ạ?
  utter_weather:
    - text: "Trời {city} hôm nay nắng."
  utter_track_order:
    - text: Đơn của bạn đang được giao.
  utter_shipping:
    - text: Bạn muốn giao kiểu nào?
      buttons:
        - {title: Giao nhanh, payload: /track_order}
        - {title: Giao thường, payload: /track_order}
  utter_ask_reason:
    - text: Vì sao bạn muốn hủy đơn?
  utter_cancelled:
    - text: "Đã hủy đơn. Lý do: {reason}"
session_config:
  session_expiration_time: 60
  carry_over_slots_to_new_session: false
