"""Makes the manual's picture of the window: `python -m tests.pictures.window`."""

from tests.pictures.setup import IMAGES, create_user
from tests.user import enter_text

with create_user(1280, 720) as user:
    user.open_example("A spring")
    user.click_cell(6, 2)
    user.type_text("121\n")
    user.expect_dialogs(enter_text("spring slipped"))
    user.right_click(user.canvas.viewport(), user.get_row_pixel(6), "Exclude with a reason")
    user.click_plot(user.get_row_pixel(7))
    user.wait_until_idle()
    user.hover_plot(user.to_pixel(470, 110))
    user.wait_until(lambda: user.canvas.hover_preview is not None)
    user.window.grab().save(str(IMAGES / "window.png"))
