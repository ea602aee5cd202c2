nci_sources += files(
  'following.c',
  'game_key.c',
  'inheritance.c',
  'name_file.c',
  'named_states.c',
  'notes.c',
  'previous.c',
  'state_format.c',
  'store.c',
  'stored_labels.c',
  'texts.c',
  'variables.c',
)
