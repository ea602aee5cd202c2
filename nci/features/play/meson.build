nci_sources += files(
  'games.c',
  'play.c',
  'recent_games.c',
  'script.c',
  'until.c',
  'view.c',
  'y4m.c',
)
subdir('achievements')
