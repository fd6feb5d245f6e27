"""What a clustering saves beside the files of any run. Light to import, for the commands."""

FILES = ("rows.csv", "centres.csv", "report.html")
ASSIGNED = "assigned.csv"
