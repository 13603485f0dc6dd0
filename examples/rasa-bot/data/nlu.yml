version: "3.1"
# These examples are model-written.
nlu:
  - intent: greet
    examples: |
      - xin chào
      - chào bạn
      - chào shop
      - alo shop ơi
      - chào buổi sáng
      - có ai ở đây không
  - intent: ask_weather
    examples: |
      - thời tiết ở [Huế](city) thế nào
      - xem thời tiết ở [Hà Nội](city)
      - xem thời tiết ở [Huế](city)
      - [Đà Nẵng](city) có mưa không
      - mai [Cần Thơ](city) có nắng không
      - cho tôi biết thời tiết ở [Vinh](city)
      - trời [Đà Lạt](city) có lạnh không
      - dự báo thời tiết [Hải Phòng](city)
      - thời tiết ở [Đà Nẵng](city) hôm nay
  - intent: track_order
    examples: |
      - đơn hàng của tôi đến đâu rồi
      - kiểm tra đơn hàng
      - kiểm tra giúp mình tình trạng đơn
      - bao giờ tôi nhận được hàng
      - tra cứu đơn hàng
      - hàng của em tới đâu rồi ạ
  - intent: cancel_order
    examples: |
      - tôi muốn hủy đơn
      - hủy đơn hàng giúp mình
      - cho em hủy đơn
      - tôi không mua nữa
      - hủy đơn
      - mình muốn hủy hàng đã đặt
  - intent: ask_shipping
    examples: |
      - phí giao hàng bao nhiêu
      - có những cách giao hàng nào
      - phí ship bao nhiêu
      - shop có giao nhanh không
      - tính phí vận chuyển giúp tôi
      - giao tận nhà mất bao nhiêu tiền
  - intent: give_reason
    examples: |
      - vì đặt nhầm màu
      - tôi đặt nhầm cỡ
      - do đổi ý
      - vì chỗ khác rẻ hơn
      - tại chờ lâu quá
      - vì sai địa chỉ
