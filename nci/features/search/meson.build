nci_sources += files(
  'bus_view.c',
  'candidates.c',
  'chains.c',
  'diff.c',
  'pointer_index.c',
  'pointer_scan.c',
  'results.c',
  'search.c',
  'snapshot_format.c',
  'snapshot_store.c',
)
