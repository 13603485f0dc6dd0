from browsers import PHONE_WIDTH, Phone, needs_browser

LONG_NAME = "hoi_ve_dieu_kien_tra_gop_khong_lai_suat_" * 4


@needs_browser
def test_the_page_fits_a_phone_shows_a_loss_and_keeps_text_as_text(tachy, write, toy_file):
    broken = [f"gọi ktv <img src=x> {number} {'a' * 90}" for number in range(12)]
    rows = [*(f"{text},technician" for text in broken), f"bật đèn,<b>{LONG_NAME}", f"đèn; quạt,{LONG_NAME}"]
    done = tachy("eval", write("a.csv", "\n".join(["text,intent", *rows])), "--config", toy_file, "--html", "a.html")
    with Phone() as browser:
        browser.get((done.cwd / "a.html").as_uri())
        assert browser.texts("h1") == done.out.splitlines()[:1]
        assert browser.texts("article.bad h3")[0] == "as given▼ -85.7 LOSS"
        assert browser.texts(".message b")[:12] == broken
        assert f"<b>{LONG_NAME}" in browser.texts("td")
        assert (browser.texts("img, script"), browser.loaded()) == ([], set())
        assert browser.unfolded_width() == PHONE_WIDTH
    assert all(text in done.out for text in broken)
