nci_sources += files(
  'games.c',
  'script.c',
  'until.c',
  'y4m.c',
)
