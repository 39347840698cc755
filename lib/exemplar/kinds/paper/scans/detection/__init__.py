"""From pixels to marks: the sheet, its spectrum, its peaks, and which of them the fabric made."""
