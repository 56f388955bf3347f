SELECT internal.folded(@text) AS folded
