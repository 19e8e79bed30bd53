"""The walkthrough page as an output format."""

from reference.output.view import View
from reference.result import ResultData
from reference.walkthrough import render as render_page


def render(result: ResultData, view: View) -> str:
    """Return the page, which replays the searches that `view` names."""
    return render_page(result, view.name, view.searches, view.top)
