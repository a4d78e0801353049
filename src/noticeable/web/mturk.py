"""The page that MTurk frames for an external question: a link to the study, and a form for its code.

The study itself needs the whole window and the browser's own storage, so it is never framed.
"""

from urllib.parse import urlencode

import jinja2
from fastapi import Request
from fastapi.responses import HTMLResponse

_PREVIEW = "ASSIGNMENT_ID_NOT_AVAILABLE"
_LIVE, _SANDBOX = "www.mturk.com", "workersandbox.mturk.com"
_POLICY = "default-src 'self'; form-action https://*.mturk.com; frame-ancestors https://*.mturk.com"
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{ title }}</title>
<link rel="stylesheet" href="/static/observer/base.css">
<link rel="stylesheet" href="/static/observer/screens.css">
<main class="screen">
  <form method="post" action="https://{{ site }}/mturk/externalSubmit">
    <h1>{{ title }}</h1>
    <p>You will compare pictures and judge their quality.</p>
    {% if assignment %}
    <p><a href="/?{{ query }}" target="_blank">Open the study in a new tab</a>, and keep this one open.</p>
    <input type="hidden" name="assignmentId" value="{{ assignment }}">
    <p><label>The code that you get at the end <input name="code" required autocomplete="off"></label></p>
    <button class="primary">Submit</button>
    {% else %}
    <p>This is a preview. Accept the task to begin.</p>
    {% endif %}
  </form>
</main>
</html>
"""


def is_framed_task(request: Request) -> bool:
    return request.headers.get("sec-fetch-dest") == "iframe" and "assignmentId" in request.query_params


def task_page(title: str, request: Request) -> HTMLResponse:
    given = request.query_params
    # Anyone can write this address, so it only chooses between MTurk's own two.
    sandbox = given.get("turkSubmitTo", "").rstrip("/") == f"https://{_SANDBOX}"
    page = jinja2.Template(_PAGE, autoescape=True).render(
        title=title,
        site=_SANDBOX if sandbox else _LIVE,
        assignment="" if given["assignmentId"] == _PREVIEW else given["assignmentId"],
        query=urlencode(given.multi_items()),
    )
    return HTMLResponse(page, headers={"Content-Security-Policy": _POLICY})
