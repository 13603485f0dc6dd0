version: "3.1"
nlu:
- intent: greet
  examples: |
    - xin chào
    - chào shop nhé
    - alo shop ơi
    - chào buổi sáng
    - hello shop
    - em chào anh chị
- intent: ask_price
  examples: |
    - [Realme 6](product) giá bao nhiêu
    - giá của [Nokia 105](product)
    - cho mình xin giá [Oppo A91](product)
    - báo giá [Vivo Y20](product) giúp em
    - [Redmi 9](product) bán nhiêu tiền
    - giá [Galaxy A51](product) hiện tại
    - con [Oppo Reno](product) giá sao vậy
    - giá bán của [Redmi 9](product) là bao nhiêu
    - giá bao nhiêu vậy
    - hỏi giá [Vivo Y20](product)
- intent: ask_specs
  examples: |
    - cấu hình của [Nokia 105](product)
    - [Oppo A91](product) cấu hình thế nào
    - xem cấu hình [Redmi 9](product)
    - thông số kỹ thuật của [Vivo Y20](product)
    - cho xem cấu hình máy [Galaxy A51](product)
    - [Realme 6](product) chạy chip gì
    - cấu hình [Oppo Reno](product) có mạnh không
    - ram và rom của [Redmi 9](product) là bao nhiêu
    - cấu hình ra sao
    - thông số [Realme 6](product)
- intent: ask_stock
  examples: |
    - [Realme 6](product) còn hàng không
    - còn [Nokia 105](product) không shop
    - [Vivo Y20](product) có sẵn hàng chưa
    - bên mình còn hàng [Oppo A91](product) chứ
    - [Galaxy A51](product) hết hàng rồi à
    - khi nào [Redmi 9](product) về hàng
    - còn hàng không vậy
    - kho còn [Oppo Reno](product) không
- intent: opening_hours
  examples: |
    - mấy giờ mở cửa
    - cửa hàng đóng cửa lúc mấy giờ
    - chủ nhật có mở cửa không
    - giờ làm việc của shop
    - tối nay mở tới mấy giờ
    - ngày lễ cửa hàng có làm không
    - sáng mấy giờ bắt đầu bán
    - buổi trưa shop có nghỉ không
- intent: join_club
  examples: |
    - đăng ký thành viên thế nào
    - em muốn đk thành viên
    - đk thẻ thành viên ở đâu
    - cho mình đăng ký thẻ tích điểm
    - đăng ký gói [Vui Và Khỏe](plan)
    - hướng dẫn đăng ký hội viên
    - mình cần đăng ký gói [Mua Rồi Đổi](plan)
    - đăng ký làm khách thân thiết
- intent: pay_by_instalments
  examples: |
    - trả góp cần giấy tờ gì
    - có cho trả góp không
    - thủ tục trả góp ra sao
    - trả góp lãi suất bao nhiêu
    - sinh viên mua trả góp được không
    - em muốn trã góp
    - trả góp qua thẻ tín dụng
    - góp sáu tháng được không shop
- intent: report_fault
  examples: |
    - máy bị sập nguồn
    - màn hình sọc xanh
    - loa ngoài bị rè
    - sạc không vào pin
    - máy nóng quá trời
    - cảm ứng bị liệt
    - camera sau bị mờ
    - máy tự khởi động lại
