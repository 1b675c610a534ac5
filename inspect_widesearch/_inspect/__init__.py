"""Everything that relies on Inspect's private names, undocumented behaviour or error wording.

Private names are imported only inside functions, because Inspect imports this package for every eval. Where a
score or a hidden key depends on one, `self_check` proves before a run that it still works.
"""
