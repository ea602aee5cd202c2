nci_sources += files(
  'script.c',
  'until.c',
)
