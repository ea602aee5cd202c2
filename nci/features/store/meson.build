nci_sources += files(
  'name_file.c',
  'store.c',
  'stored_labels.c',
  'variables.c',
)
