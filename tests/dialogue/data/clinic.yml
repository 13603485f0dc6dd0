version: "3.1"
# These examples are model-written.
nlu:
  - intent: greet
    examples: |
      - xin chào bạn
      - chào phòng khám nhé
      - phòng khám ơi
      - alo alo
      - hello
      - hi bạn
      - chào buổi sáng
      - có ai ở đó không
      - chào anh chị
      - em chào phòng khám
  - intent: thank
    examples: |
      - cám ơn
      - cảm ơn phòng khám nha
      - cảm ơn rất nhiều
      - thank you
      - thanks nhé
      - ok cám ơn em
      - dạ em cảm ơn
      - mình cảm ơn bạn nhiều
      - tốt quá, cảm ơn
      - tôi cảm ơn nhé
  - intent: book_visit
    examples: |
      - tôi muốn đặt lịch khám bệnh
      - đặt lịch khám [tim mạch](department)
      - hẹn khám [da liễu](department) [ngày mai](date)
      - cho tôi đặt lịch với bác sĩ [Hương](doctor)
      - đăng ký khám [mắt](department) lúc [9 giờ sáng](time) [thứ hai](date)
      - tôi cần khám [tai mũi họng](department) [hôm nay](date)
      - đặt lịch bác sĩ [Minh](doctor) [thứ sáu](date) lúc [3 giờ chiều](time)
      - [thứ bảy](date) còn lịch khám [nhi](department) không
      - em muốn khám [răng](department) với bác sĩ [Phúc](doctor)
      - hẹn cho mình [ngày 14](date)
      - đặt khám khoa [tiêu hóa](department) lúc [8 giờ sáng](time)
      - muốn gặp bác sĩ [Thanh](doctor) [ngày kia](date)
      - cho mẹ tôi khám [xương khớp](department) [chủ nhật](date)
      - đặt lịch lúc [10 giờ sáng](time) giúp tôi
      - xếp lịch khám [nam khoa](department) [ngày 6](date) với bác sĩ [Khánh](doctor)
      - mình muốn khám [tổng quát](department) [thứ tư](date) lúc [1 giờ chiều](time)
  - intent: ask_price
    examples: |
      - khám [tim mạch](department) bao nhiêu tiền
      - giá khám [da liễu](department)
      - phí khám khoa [nhi](department) thế nào
      - khám [mắt](department) hết bao nhiêu
      - chi phí khám là bao nhiêu
      - cho hỏi giá khám [tổng quát](department)
      - khám [nội tiết](department) có đắt không
      - một lần khám [sản](department) tốn bao nhiêu
      - giá bao nhiêu ạ
      - bảng giá khám [dị ứng](department)
      - khám [gan mật](department) giá sao
      - tiền khám [răng](department) mất nhiêu
  - intent: ask_doctors
    examples: |
      - khoa [tim mạch](department) có bác sĩ nào
      - bác sĩ [da liễu](department) là ai
      - cho xem danh sách bác sĩ khoa [nhi](department)
      - ai khám [mắt](department)
      - phòng khám có những bác sĩ nào
      - bác sĩ nào giỏi về [thần kinh](department)
      - giới thiệu bác sĩ [tiêu hóa](department) giúp tôi
      - khoa [sản](department) gồm những ai
      - có bác sĩ [hô hấp](department) nào không
      - bác sĩ nào phụ trách khoa [ngoại](department)
  - intent: get_result
    examples: |
      - xem kết quả xét nghiệm [XN1234](code)
      - tôi muốn lấy kết quả
      - kết quả mã [XN8830](code) có chưa
      - tra cứu phiếu [XN0562](code)
      - cho em xin kết quả xét nghiệm máu
      - phiếu [XN7741](code) có kết quả chưa
      - gửi kết quả [XN3098](code) cho tôi
      - đã có kết quả chưa
      - kiểm tra giúp mã phiếu [XN6125](code)
      - trả kết quả [XN9903](code) giúp mình
  - intent: ask_insurance
    examples: |
      - có nhận bảo hiểm y tế không
      - khám bằng bảo hiểm được không
      - bảo hiểm chi trả bao nhiêu phần trăm
      - thẻ bảo hiểm trái tuyến có dùng được không
      - có liên kết với bảo hiểm tư nhân không
      - tôi có bảo hiểm thì sao
      - thủ tục bảo hiểm cần gì
      - phòng khám có áp dụng bảo hiểm không
      - có bảo lãnh viện phí không
      - dùng bảo hiểm có được giảm không
  - intent: ask_address
    examples: |
      - địa chỉ phòng khám ở đâu
      - phòng khám nằm chỗ nào
      - cho xin địa chỉ
      - chỉ đường đến phòng khám
      - phòng khám ở quận nào
      - đi tới đó bằng cách nào
      - gửi mình vị trí
      - cơ sở của mình ở đường nào
      - phòng khám có gần trung tâm không
      - tìm phòng khám ở đâu
  - intent: ask_hours
    examples: |
      - phòng khám làm việc mấy giờ
      - mấy giờ mở cửa
      - cuối tuần có làm không
      - khi nào đóng cửa
      - có khám ngoài giờ không
      - giờ làm việc thế nào
      - buổi trưa có nghỉ không
      - tết có mở cửa không
      - phòng khám làm đến mấy giờ tối
      - sáng bắt đầu từ mấy giờ
