"""Read and change a study's table."""

import csv


def read_rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def edit_table(study, change):
    rows = change(read_rows(study / "ratings.csv"))
    with (study / "ratings.csv").open("w", newline="") as table:
        writer = csv.DictWriter(table, [*rows[0], "brand"], restval="")
        writer.writeheader()
        writer.writerows(rows)


def keep(study, wanted):
    for row in read_rows(study / "ratings.csv"):
        if not wanted(row):
            (study / row["file"]).unlink()
    edit_table(study, lambda rows: list(filter(wanted, rows)))
