"""The mathematics of chapter 4, as functions and small value objects on float64 arrays.

Nothing here adds a bias column or checks a table: the estimators do that.
"""
