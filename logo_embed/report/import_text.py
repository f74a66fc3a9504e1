"""What an import did, as plain text."""

from logo_embed.importers.entries import Imported
from logo_embed.report.formatting import format_table
from logo_embed.study.names import count_of, list_first

_BLANKS_SHOWN = 10


def format_imported(imported: Imported) -> str:
    """What was added to each brand, what was there already, and all that could not be used."""
    lines = [f"Added {count_of(len(imported.added), 'drawing')} to {imported.root}."]
    if imported.brands:
        counts = [(f"  {brand}", f"{count:,}") for brand, count in sorted(imported.brands.items())]
        lines.append(format_table(counts, text_columns=1))
    if imported.present:
        lines.append(f"In the study already, and left as they are: {len(set(imported.present)):,}.")
    if blank := imported.blank:
        shown = list_first(blank, _BLANKS_SHOWN)
        lines.append(f"Blank, and so graded lowest: {len(blank):,} ({shown}).")
    if imported.drew_nothing:
        lines.append(f"Asked but drew nothing, and so graded lowest: {imported.drew_nothing:,}.")
    lines += imported.notes
    if imported.unused:
        lines.append(f"Could not use {len(imported.unused):,}:")
        lines += [f"  {line}" for line in imported.unused]
    return "\n".join(lines)
