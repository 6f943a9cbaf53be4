"""Models in other programs' formats: recognising, importing and exporting them."""
