version: "3.1"
nlu:
- intent: transfer
  examples: |
    - chuyển [2 triệu](amount) cho [Lan]{"entity": "person", "role": "to"}
    - chuyển khoản [500k](amount) cho [mẹ]{"entity": "person", "role": "to"} giúp tôi
    - gửi tiền cho [anh Ba]{"entity": "person", "role": "to"}
    - tôi muốn chuyển tiền
    - tôi muốn chuyển tiền ạ
    - tôi muốn chuyển tiền nhé
    - bắn [1 triệu](amount) sang tài khoản khác
- intent: top_up
  examples: |
    - nạp [50k](amount) cho số [0987654321](phone)
    - nạp tiền điện thoại
    - mua thẻ cào [100k](amount)
- intent: balance
  examples: |
    - xem số dư
    - tài khoản còn bao nhiêu tiền
    - số dư [thẻ tín dụng](card) của tôi
- intent: lock_card
  examples: |
    - khóa [thẻ visa](card) giúp tôi
    - tôi bị mất thẻ
- intent: branch
  examples: |
    - chi nhánh ở [Huế](city) mở cửa lúc nào
    - tìm cây ATM ở [Sài Gòn](city)
- intent: faq/fees
  examples: |
    - phí thường niên là bao nhiêu
- synonym: Hồ Chí Minh
  examples: |
    - Sài Gòn
