nci_sources += files(
  'games.c',
  'play.c',
  'script.c',
  'until.c',
  'view.c',
  'y4m.c',
)
