nci_sources += files(
  'game_key.c',
  'name_file.c',
  'named_states.c',
  'notes.c',
  'state_format.c',
  'store.c',
  'stored_labels.c',
  'texts.c',
  'variables.c',
)
