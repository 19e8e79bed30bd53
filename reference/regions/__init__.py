"""The last stage: overlapping candidates → disjoint, measured regions. It is not in the paper.

stage.py runs these steps; docs/regions.md describes the method.

    collect   candidates.py    with level_lines.py, splitting.py and chroma.py
    score     scoring.py       with features.py, model.py and weights.json
    select    selection.py     with overlaps.py and nesting.py; prompting.py if there are prompts
    refine    refinement.py    with shaping.py, separation.py and clipping.py
    measure   assembly.py      with measurements.py

The cells of an edge map or of segments need only the last step. region.py holds the types.
"""
