nci_sources += files(
  'loading.c',
  'session.c',
  'status.c',
)
subdir('game')
subdir('store')
subdir('live')
subdir('search')
subdir('play')
subdir('labels')
