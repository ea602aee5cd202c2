nci_sources += files(
  'candidates.c',
  'diff.c',
  'search.c',
  'snapshot_format.c',
  'snapshot_store.c',
)
