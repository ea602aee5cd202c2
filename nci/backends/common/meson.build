nci_sources += files(
  'config_file.c',
  'generations.c',
  'network.c',
)
