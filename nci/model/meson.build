nci_sources += files(
  'consoles.c',
  'filter.c',
  'sieve.c',
  'type.c',
  'value.c',
)
