"""Take docs/demo.png again, from the model-written comments beside this file."""

import os
import shutil
from contextlib import closing
from pathlib import Path

from playwright.sync_api import sync_playwright

from bipol_metric.demo.app import build
from bipol_metric.demo.offer import offered_models

HERE = Path(__file__).parent

with closing(build(offered_models((), {}))) as demo:
    _, address, _ = demo.launch(server_name="127.0.0.1", prevent_thread_lock=True)
    with sync_playwright() as playwright:
        program = os.environ.get("BIPOL_CHROMIUM") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=program)
        page = browser.new_page(viewport={"width": 1280, "height": 1060})
        page.set_default_timeout(300_000)
        page.goto(address)
        page.get_by_text("of 12 texts").wait_for()
        page.get_by_label("Upload a file").set_input_files(HERE / "comments.csv")
        page.get_by_label("Compare groups by").select_option(label="section")
        page.get_by_role("radio", name="Prejudice").check()
        page.get_by_role("button", name="Score").click()
        page.locator("#summary[aria-busy=false]", has_text="as prejudiced").wait_for()
        page.evaluate("scrollTo(0, 0)")
        page.screenshot(path=HERE.parent / "demo.png", animations="disabled")
