nci_sources += files(
  'generations.c',
  'network.c',
)
