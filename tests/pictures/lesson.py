"""Makes the README's animation of the Explain tab: `python -m tests.pictures.lesson`."""

from PIL import Image, ImageDraw, ImageQt
from PySide6.QtTest import QTest

from tests.pictures.setup import IMAGES, create_user
from tests.ui.explain.driver import find_formula, hover_term, open_page
from tests.user import LEFT, PLAIN

PICTURE = IMAGES / "lesson.gif"
POINTER = ((0, 0), (0, 16), (4, 12), (7, 19), (10, 18), (7, 11), (12, 11))
STEPS = 8


class Recorder:
    def __init__(self, user):
        self.user, self.frames, self.durations = user, [], []

    def capture_frame(self, widget, position, milliseconds):
        """A frame of the window, with the mouse pointer drawn in."""
        self.user.wait_until_idle()
        window = self.user.window
        frame = ImageQt.fromqpixmap(window.grab()).convert("RGB").resize(window.size().toTuple())
        tip = widget.mapTo(window, position)
        corners = [(tip.x() + x, tip.y() + y) for x, y in POINTER]
        ImageDraw.Draw(frame).polygon(corners, fill="black", outline="white")
        self.frames.append(frame)
        self.durations.append(milliseconds)

    def record_drag(self, plot, start, end):
        QTest.mousePress(plot.viewport(), LEFT, PLAIN, start)
        self.capture_frame(plot, start, 500)
        for step in range(1, STEPS + 1):
            QTest.mouseMove(plot.viewport(), position := start + (end - start) * (step / STEPS))
            self.capture_frame(plot, position, 1_000 if step == STEPS else 160)
        self.user.release_mouse(end, plot)

    def save_animation(self):
        """With one palette throughout, only what changes is stored for each frame."""
        width, height = self.frames[0].size
        samples = self.frames[1::4]
        strip = Image.new("RGB", (width, height * len(samples)))
        for index, frame in enumerate(samples):
            strip.paste(frame, (0, index * height))
        palette = strip.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2)
        first, *rest = (f.quantize(palette=palette, dither=Image.Dither.NONE) for f in self.frames)
        first.save(PICTURE, save_all=True, append_images=rest, duration=self.durations, loop=0)


def perform_lesson(user, recorder):
    canvas, tab = user.canvas, user.open_tab("Explain")
    user.click_points((1, 2), (2, 3))
    recorder.capture_frame(canvas, user.to_pixel(2, 3), 1_200)
    user.click_points((5, 4), (7, 8), (9, 7))
    view = find_formula(user, tab, "SSE = Σ")
    hover_term(user, view, "SSE")
    recorder.capture_frame(view, dict(view.get_regions())["SSE"].center().toPoint(), 2_000)
    user.hover_plot(canvas.rect().topLeft())
    tab.pages.currentWidget().verticalScrollBar().setValue(find_formula(user, tab, "[i").y() - 30)
    recorder.record_drag(canvas, user.to_pixel(7, 8), user.to_pixel(7, 4))
    open_page(user, tab, "Manual fit")
    handle = tab.handles.get_positions()[0]
    recorder.record_drag(canvas, user.to_pixel(*handle), user.to_pixel(handle[0], 0.8))
    plot, contour_map = tab.manual_fit_page.plot, tab.manual_fit_page.plot.contour_map
    bounds = (
        user.to_pixel(*contour_map.to_point(line), plot)
        for line in (tab.manual_line.line, tab.manual_line.surface.best_line)
    )
    recorder.record_drag(plot, *bounds)


def main():
    with create_user(1200, 720) as user:
        perform_lesson(user, recorder := Recorder(user))
        recorder.save_animation()


main()
