"""What version 1 of Patent Grove promised, written out. Additions pass these tests; removals and renames do not.

Mend the product when one fails, never the expectation. Only `internals.py` knows where the code lies.
"""
