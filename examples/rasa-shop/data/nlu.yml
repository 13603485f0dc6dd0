version: "3.1"
# These examples are model-written.
nlu:
  - intent: greet
    examples: |
      - xin chào
      - chào shop
      - chào em
      - alo shop ơi
      - có ai ở đây không
      - chào buổi sáng
  - intent: thank
    examples: |
      - cảm ơn
      - cảm ơn shop
      - cám ơn em nhé
      - ok cảm ơn nhiều
      - thanks
      - mình cảm ơn
  - intent: ask_price
    examples: |
      - [iPhone 15](product) giá bao nhiêu
      - giá [Galaxy S24](product) thế nào
      - [Redmi 13](product) bao nhiêu tiền
      - cho hỏi giá [Oppo A79](product)
      - báo giá [iPhone 13](product) giúp mình
      - [Nokia G42](product) bán bao nhiêu
      - giá bao nhiêu vậy
      - xem giá [Galaxy A55](product)
      - máy [Realme C67](product) giá sao
      - [Vivo Y36](product) giá bao nhiêu vậy shop
  - intent: ask_warranty
    examples: |
      - [iPhone 15](product) bảo hành bao lâu
      - bảo hành [Galaxy S24](product) thế nào
      - [Redmi 13](product) được bảo hành mấy tháng
      - cho hỏi bảo hành của [Oppo A79](product)
      - có bảo hành không
      - bảo hành bao lâu [Nokia G42](product)
      - chế độ bảo hành [Vivo Y36](product) ra sao
      - [Galaxy A55](product) có bảo hành không
  - intent: ask_installments
    examples: |
      - trả góp cần giấy tờ gì
      - có bán trả góp không
      - thủ tục trả góp thế nào
      - mua trả góp được không
      - trả góp cần những gì
      - điều kiện trả góp là gì
      - sinh viên có trả góp được không
  - intent: ask_hours
    examples: |
      - mấy giờ đóng cửa
      - cửa hàng mở cửa lúc mấy giờ
      - giờ làm việc thế nào
      - chủ nhật có mở cửa không
      - shop bán đến mấy giờ
      - khi nào mở cửa
      - cho hỏi giờ mở cửa
  - intent: ask_promotions
    examples: |
      - đang có khuyến mãi gì
      - có giảm giá không
      - tuần này có ưu đãi gì
      - xem chương trình khuyến mãi
      - có mã giảm giá nào không
      - shop có khuyến mãi không
  - intent: track_order
    examples: |
      - đơn hàng của tôi đến đâu rồi
      - kiểm tra đơn hàng
      - bao giờ tôi nhận được hàng
      - tra cứu đơn hàng giúp mình
      - hàng của em tới đâu rồi
      - xem tình trạng đơn hàng
  - intent: order
    examples: |
      - tôi muốn mua [iPhone 15](product)
      - đặt cho mình một chiếc [Galaxy S24](product)
      - cho chị đặt [Redmi 13](product)
      - mình lấy [Oppo A79](product)
      - đặt mua [Nokia G42](product)
      - anh muốn đặt [iPhone 13](product)
      - chốt đơn [Vivo Y36](product) nhé
      - tôi muốn đặt hàng
      - chị muốn mua [Galaxy A55](product)
      - đặt cho tôi [Realme C67](product)
  - intent: cancel_order
    examples: |
      - tôi muốn hủy đơn
      - hủy đơn hàng giúp mình
      - cho em hủy đơn
      - hủy đơn
      - mình muốn hủy đơn đã đặt
      - hủy đơn cũ cho chị
      - hủy đơn hôm qua
  - intent: unsubscribe
    examples: |
      - ngừng gửi tin quảng cáo
      - tắt tin nhắn quảng cáo giúp mình
      - tôi không muốn nhận quảng cáo
      - bỏ đăng ký nhận tin
      - tắt thông báo quảng cáo
      - ngừng nhắn tin quảng cáo cho tôi
  - intent: inform
    examples: |
      - 12 Nguyễn Huệ
      - số 8 Trần Phú, Hà Đông
      - 45 Hai Bà Trưng quận 1
      - ngõ 20 Lê Duẩn
      - vì đặt nhầm màu
      - tôi đặt nhầm máy
      - chỗ khác rẻ hơn
      - chờ lâu quá
  - intent: stop
    examples: |
      - thôi để sau
      - dừng lại
      - thôi khỏi
      - bỏ qua đi
      - thôi không cần nữa
      - để lúc khác
