"""Each module here adds rows to the table, through `goals(context) -> Iterator[Goal]`."""
