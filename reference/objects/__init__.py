"""The objects method: closed contours of whole objects. docs/objects.md describes it.

photographs.py runs these steps on an image:

    pyramid.py    image → tangents at several scales         with planes.py and edges.py
    mesh/         tangents → triangles, and the cost of each side
    merging.py    triangles → superpixels and merged regions
    cuts/         superpixels → foreground odds and graph cuts
    proposals.py  regions and cuts → loops                   boxes.py does this for a box prompt
    ranking/      loops → scores → an order
    outlines.py   loops → contours at full size              with snapping.py

drawings.py closes plain segments, which have no grey levels.
"""

from reference.objects.photographs import find_objects

__all__ = ["find_objects"]
