nci_sources += files(
  'game_key.c',
  'name_file.c',
  'store.c',
  'stored_labels.c',
  'variables.c',
)
