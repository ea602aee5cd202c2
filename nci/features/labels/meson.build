nci_sources += files(
  'bind.c',
  'export.c',
  'formats/cheats.c',
  'formats/code_notes.c',
  'formats/debuggers.c',
  'formats/linkers.c',
  'formats/parse.c',
  'formats/reader.c',
  'formats/watches.c',
  'import.c',
  'layouts.c',
  'naming.c',
)
