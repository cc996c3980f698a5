"""What a person does in the app."""

from playwright.sync_api import expect

from tests.redraws import redrawing, settled

# Longer than the time in which the form takes a repeated key for a bounce.
GLANCE_MS = 280


def press(page, name):
    page.get_by_role("button", name=name).first.click()
    settled(page)


def open_page(page, name):
    """By a part of its title."""
    if name.lower() in ("label", "anchor questions", "agreement"):
        page.get_by_test_id("stTopNavSection").filter(has_text="Work with raters").last.click()
    name = {"Articles": "Map a text"}.get(name, name)
    links = page.locator("[data-testid=stTopNavLink], [data-testid=stTopNavDropdownLink]")
    links.filter(has_text=name, visible=True).last.click()
    settled(page)


def go_to(page, path):
    """As by the browser's history, which spares it loading the app again."""
    with redrawing(page):
        page.evaluate(
            """(path) => {
              history.replaceState(null, "", path);
              dispatchEvent(new PopStateEvent("popstate"));
            }""",
            path,
        )


def switch_view(page, name):
    page.get_by_test_id("stButtonGroup").get_by_text(name, exact=True).click()
    settled(page)


def unfold(page, title):
    """Waits until it has opened, as a list that is opened while the page moves closes again."""
    fold = page.get_by_test_id("stExpander").filter(has_text=title)
    fold.locator("summary").click()
    fold.evaluate("""(node) =>
      Promise.allSettled(node.getAnimations({ subtree: true }).map((move) => move.finished))""")
    fold.scroll_into_view_if_needed()
    settled(page)
    expect(fold.locator("details").first).to_have_attribute("open", "")


def choose(page, label, option):
    page.get_by_role("combobox", name=label).first.click()
    page.get_by_role("option", name=option).first.click()
    settled(page)


def type_into(page, label, text):
    box = page.get_by_label(label, exact=True)
    box.fill(str(text))
    box.blur()
    settled(page)


def upload(page, files):
    with redrawing(page):
        page.locator("input[type=file]").first.set_input_files(files)


def downloaded(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).first.click()
    return download.value.path().read_text()


def invite(page, *names):
    type_into(page, "Invite raters by name", "\n".join(names))
    press(page, "Make their links")
    links = page.get_by_test_id("stCode").filter(has_text="/enter/")
    expect(links).to_have_count(len(names))
    return [text.strip() for text in links.all_inner_texts()]


def ticket(page):
    """Names the item on screen."""
    form = page.locator('.disq-form[data-ticket]:not([data-ticket=""])')
    expect(form).to_be_visible()
    return form.get_attribute("data-ticket")


def judge(page, key):
    """Presses a key, and waits for what comes next."""
    before = ticket(page)
    page.wait_for_timeout(GLANCE_MS)
    page.keyboard.press(key)
    expect(page.locator(".disq-form")).not_to_have_attribute("data-ticket", before)


def click_cell(page, name):
    page.locator(f"[data-cell={name}]").click()
    settled(page)


def click_bar(page, name, trace="cells"):
    """With the mouse, in the middle of the bar that sends this name."""
    find = """([name, trace]) => {
      const plot = document.querySelector(".js-plotly-plot");
      if (!plot?._fullData) return null;
      const bars = plot.data.filter((own) => own.type === "bar");
      const at = bars.findIndex((own) => own.name === trace);
      const points = plot.querySelectorAll(".barlayer .trace")[at]?.querySelectorAll(".point");
      return points?.[plot._fullData.find((own) => own.name === trace).customdata.indexOf(name)];
    }"""
    bar = page.wait_for_function(find, arg=[name, trace]).as_element()
    bar.scroll_into_view_if_needed()
    box = bar.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=3)
    # Plotly reads a click from the last hover, which it puts off on a timer of its own.
    page.evaluate("new Promise((done) => setTimeout(done, 200))")
    page.mouse.down()
    page.mouse.up()
    settled(page)
