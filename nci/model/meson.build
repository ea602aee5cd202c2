nci_sources += files(
  'bizhawk_names.c',
  'consoles.c',
  'filter.c',
  'sieve.c',
  'type.c',
  'value.c',
)
