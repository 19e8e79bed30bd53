"""A web page that steps through every stage of a result, offline or served live.

    page.py         assembles the page from page.html, page.css and scripts/
    tables.py       the result as tables of rounded numbers, encoded by columns.py
    links.py        the table of links, with the factors of each posterior
    regions.py      the tables of regions and their candidates
    searches.py     recordings of Dijkstra's search
    settings.py     the parameters of each step, and the command that reproduces a page
    session.py      live mode: the images, and the runs that the page requests
    incremental.py  live mode: reuse of the stages that a change does not affect
    server.py       live mode: HTTP

The scripts only draw and format what the tables hold: they compute no part of the method.
"""

from reference.walkthrough.page import render

__all__ = ["render"]
