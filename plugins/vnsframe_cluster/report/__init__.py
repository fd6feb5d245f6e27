"""A clustering as its user sees it: in the terminal, in spreadsheets and on a page."""
