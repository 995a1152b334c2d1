"""A person at a browser, and what they see."""

import re
from pathlib import Path

from playwright.sync_api import TimeoutError


def is_in_sight(element):
    """Its middle is on the screen, and nothing covers or clips it."""
    return element.evaluate("""element => {
      const [box] = element.getClientRects();
      return element.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
    }""")


class Person:
    """With a browser of their own, which keeps all that it asked for, and any error of a script."""

    def __init__(self, browser, address, name="Ann", *, width=1366, password=None):
        self.name, self.requested, self.errors = "", [], []
        size = {"width": width, "height": 768 if width > 640 else 780}
        self.page = page = browser.new_context(viewport=size, has_touch=width <= 640).new_page()
        page.set_default_timeout(60_000)
        page.on("request", lambda request: self.requested.append(request.url))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(address)
        if name:
            self.sign_in(name, password)

    def sign_in(self, name, password=None):
        self.write("Your name", name)
        if password:
            self.write("Password", password)
        self.press("Start")
        self.sees(f"You are {name}")
        self.name = name

    def sees(self, text):
        try:
            self.page.get_by_text(text).filter(visible=True).first.wait_for()
        except TimeoutError:
            raise AssertionError(f"{text!r} is not on the page:\n{self.page.inner_text('main')}") from None

    def follow(self, *titles):
        for title in titles:
            with self.page.expect_navigation():
                self.page.get_by_role("link", name=title, exact=True).first.click()
        return self

    def press(self, title, nth=0):
        self.page.get_by_role("button", name=title, exact=True).nth(nth).click()

    def field(self, title, nth=0):
        label = self.page.locator("label").filter(has_text=re.compile(rf"^\s*{re.escape(title)}(?!\d)"))
        return label.locator("input, select, textarea").nth(nth)

    def write(self, title, text, nth=0):
        self.field(title, nth).fill(text)

    def choose(self, title, value, nth=0):
        self.field(title, nth).select_option(value)

    def upload(self, title, *files):
        self.field(title).set_input_files(files)

    def download(self, title):
        with self.page.expect_download() as download:
            self.page.get_by_text(title, exact=True).click()
        download.value.save_as(path := Path("downloads", download.value.suggested_filename))
        return path

    def answer(self, question, choice, nth=0):
        """Press an answer, and wait until it shows as stored."""
        group = self.page.get_by_role("group", name=question).nth(nth)
        group.get_by_role("button", name=choice, exact=True).click()
        group.get_by_role("button", name=choice, exact=True, pressed=True).wait_for()

    def chosen(self, question):
        groups = self.page.get_by_role("group", name=question)
        return groups.evaluate_all("all => all.map(group => group.querySelector('[aria-pressed=true]')?.value)")

    def texts(self, selector):
        return self.page.locator(selector).all_inner_texts()
