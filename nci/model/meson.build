nci_sources += files(
  'access.c',
  'bizhawk_names.c',
  'consoles.c',
  'filter.c',
  'memory_map.c',
  'rcheevos.c',
  'sieve.c',
  'span.c',
  'standard_layout.c',
  'type.c',
  'value.c',
)
