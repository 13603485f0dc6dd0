version: "3.1"
intents:
  [greet, thank, ask_price, ask_warranty, ask_installments, ask_hours, ask_promotions, track_order, order, cancel_order,
   unsubscribe, inform, stop]
entities: [product]
slots:
  product:
    type: text
    influence_conversation: false
    mappings:
      - type: from_entity
        entity: product
  address:
    type: text
    influence_conversation: false
    mappings:
      - type: from_text
        not_intent: stop
        conditions:
          - active_loop: order_form
            requested_slot: address
  reason:
    type: text
    influence_conversation: false
    mappings:
      - type: from_text
        not_intent: stop
        conditions:
          - active_loop: cancel_form
            requested_slot: reason
forms:
  order_form:
    required_slots: [address]
  cancel_form:
    required_slots: [reason]
responses:
  utter_greet:
    - text: Chào anh chị ạ!
  utter_welcome:
    - text: Dạ, không có gì ạ.
  utter_price:
    - text: "{product} đang có giá 12 triệu. Anh chị cần em hỗ trợ gì thêm không ạ?"
  utter_warranty:
    - text: "{product} được bảo hành 12 tháng. Anh chị cần em hỗ trợ gì thêm không ạ?"
  utter_installments:
    - text: Trả góp chỉ cần căn cước công dân. Anh chị cần em hỗ trợ gì thêm không ạ?
  utter_hours:
    - text: Cửa hàng mở từ 8 giờ đến 21 giờ. Anh chị cần em hỗ trợ gì thêm không ạ?
  utter_promotions:
    - text: Tuần này phụ kiện giảm 20%.
      buttons:
        - {title: Trả góp, payload: /ask_installments}
        - {title: Giờ mở cửa, payload: /ask_hours}
  utter_tracking:
    - text: Đơn hàng đang được giao.
  utter_unsubscribed:
    - text: Đã ngừng gửi tin quảng cáo.
  utter_ask_address:
    - text: Anh chị nhận hàng ở địa chỉ nào ạ?
  utter_ordered:
    - text: "Đã đặt {product}, giao đến {address}."
  utter_ask_reason:
    - text: Vì sao anh chị muốn hủy đơn ạ?
  utter_cancelled:
    - text: "Đã hủy đơn. Lý do: {reason}."
  utter_stopped:
    - text: Dạ, em dừng ở đây.
  utter_default:
    - text: Anh chị nhắn lại theo cách khác giúp em nhé.
session_config:
  session_expiration_time: 60
  carry_over_slots_to_new_session: false
