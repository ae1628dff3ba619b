"""From an analysis to what its user sees: a page, tables, a notebook and a summary.

Nothing here fits or judges a model: see `pooling.analysis`.
"""
