nci_sources += files(
  'game_key.c',
  'name_file.c',
  'named_states.c',
  'state_format.c',
  'store.c',
  'stored_labels.c',
  'variables.c',
)
