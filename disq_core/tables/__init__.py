"""Tables of figures, built once and shown in a page, a terminal, a spreadsheet or a paper."""
