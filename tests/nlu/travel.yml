version: "3.1"
# Model-written.
nlu:
- intent: book_ticket
  examples: |
    - đặt vé từ [Hà Nội]{"entity": "city", "role": "from"} đi [Huế]{"entity": "city", "role": "to"}
    - mua vé đi [Sài Gòn]{"entity": "city", "role": "to", "value": "Hồ Chí Minh"} từ [Vinh]{"entity": "city", "role": "from"}
    - có chuyến nào từ [Huế]{"entity": "city", "role": "from"} đến [Đà Nẵng]{"entity": "city", "role": "to"} không
    - tôi cần vé tàu đi [Hà Nội][{"entity": "city", "role": "to"}]
    - tìm vé xe từ [Cần Thơ]{"entity": "city", "role": "from"} đi [Đà Lạt]{"entity": "city", "role": "to"} giúp mình
    - dat ve di [Hai Phong]{"entity": "city", "role": "to"}
- intent: book_hotel
  examples: |
    - đặt khách sạn [4](stars) sao cho [2](guests) người
    - cần phòng [1](nights) đêm cho [4](guests) người
    - tìm phòng [2](guests) người [5](nights) đêm
    - khách sạn [5](stars) sao ở [2](nights) đêm
    - cho mình phòng [6](guests) người [2](nights) đêm khách sạn [2](stars) sao
- intent: cancel_booking
  examples:
  - text: |
      hủy đặt chỗ [BK1234](code)
    metadata: {sentiment: neutral}
  - text: tôi muốn hủy mã [BK9901](code)
  - text: không đi nữa, hủy giúp tôi
  - text: xin hoàn tiền [BK5570](code)
  - text: bỏ chuyến [tối](period:evening) của tôi
- synonym: Hà Nội
  examples: |
    - thủ đô
    - HN
- lookup: city
  examples: |
    - Hà Nội
    - Huế
    - Vinh
    - Buôn Ma Thuột
    - thủ đô
- regex: code
  examples: |
    - BK\d{4}
