nci_sources += files(
  'config.c',
  'generations.c',
  'network.c',
  'paths.c',
  'raw_picture.c',
  'replaced.c',
  'rzip.c',
  'saved_files.c',
  'state_file.c',
)
