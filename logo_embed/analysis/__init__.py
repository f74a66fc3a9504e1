"""From grades to rankings, groups, agreement with raters, and the paper's coefficients."""
