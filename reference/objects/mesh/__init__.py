"""The mesh: tangents → triangles → the cost of each side → loops around sets of triangles."""
