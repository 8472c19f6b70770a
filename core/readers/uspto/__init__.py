"""The USPTO's weekly files of granted patents, in the three formats used since 1976."""
