nci_sources += files(
  'backend.c',
  'bizhawk.c',
  'check.c',
  'controls.c',
  'freezes.c',
  'link.c',
  'map.c',
  'memory.c',
  'names.c',
  'origin.c',
  'requests.c',
  'wire.c',
)
