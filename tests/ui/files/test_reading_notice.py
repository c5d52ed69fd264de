"""What the reader passes over is said in the window, with one click to the other reading."""

import pytest

TUBES = "Tube,Protein,A595\n1,0,0.5\n2,10,2.5\n3,20,4.5\n4,40,8.5\n"


def drop_text(user, path, text):
    path.write_text(text, "utf-8")
    user.drop_file(path)


def click_link(user, label):
    user.click_button(next(link for link in user.window.notice.links if link.text() == label))
    user.wait_until_idle()


@pytest.mark.parametrize("is_pasted", [False, True])
def test_skipped_counter_is_named_and_one_click_fits_it(user, tmp_path, is_pasted):
    if is_pasted:
        user.paste_text(TUBES)
    else:
        drop_text(user, tmp_path / "a.csv", TUBES)
    assert "“Tube” skipped as it numbers the rows" in user.notice
    assert user.fit.slope == pytest.approx(0.2)
    click_link(user, "Use the first columns")
    assert user.fit.slope == pytest.approx(13)
    assert not user.notice


def test_link_reads_the_other_table_and_leads_back(user, tmp_path):
    drop_text(user, tmp_path / "a.csv", "c,Abs\n1,2\n2,4\n3,6\n4,8\n\nu,v\n1,5\n2,10\n")
    click_link(user, "Read the table on line 7")
    assert user.get_rows() == [(1, 5), (2, 10)]
    click_link(user, "Read the table on line 1")
    assert user.get_rows() == [(1, 2), (2, 4), (3, 6), (4, 8)]


def test_notice_goes_with_its_file(user, tmp_path):
    drop_text(user, tmp_path / "a.csv", "Length\n1.5\n2.5\n")
    assert "Only one column" in user.notice
    drop_text(user, tmp_path / "b.csv", "x,y\n1,2\n2,5\n")
    assert not user.notice
