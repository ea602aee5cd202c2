nci_sources += files(
  'config.c',
  'generations.c',
  'network.c',
  'paths.c',
  'rzip.c',
  'state_file.c',
)
