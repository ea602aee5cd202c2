nci_sources += files(
  'list.c',
  'options.c',
)
subdir('bizhawk')
subdir('retroarch')
