nci_sources += files(
  'config_file.c',
  'generations.c',
  'network.c',
  'rzip.c',
  'state_file.c',
)
