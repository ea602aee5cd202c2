nci_sources += files(
  'list.c',
  'options.c',
)
subdir('common')
subdir('bizhawk')
subdir('libretro')
subdir('retroarch')
